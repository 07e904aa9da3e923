"""The one spelling of letters that Unicode has several forms of, for answers and bans alike."""

import re
import unicodedata

# Circled letters, ligatures, full-width forms, and the bold and italic alphabets. NFKC on the
# whole text would go too far: it makes 2² into 22.
LETTERFORM = re.compile("[\u24b6-\u24e9\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]")


def plain_letters(text: str) -> str:
    """The text with "ﬁ" as "fi", "Ｃ" as "C", and each accent joined to its letter."""
    plain = LETTERFORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return unicodedata.normalize("NFC", plain)
