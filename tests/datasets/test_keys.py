"""From a file's keys to the score of a reply. The cases are model-written."""
# ruff: noqa: E501  # a key and its answers read best on one line

import json
from dataclasses import replace

import pytest

from wordtrial.assembly import ItemOptions
from wordtrial.assembly.requests import Framing, user_message
from wordtrial.assembly.samples import item_sample
from wordtrial.datasets.own.task_keys import unless_named
from wordtrial.evals.catalogue import task_items
from wordtrial.findings import collecting
from wordtrial.records import content_hash
from wordtrial.scorers.reading import Question, score_reply

RECEIPT = '{"vendor": "Ana, Ltd", "total": 100, "paid": true}'
LABELS = ["lost_parcel", "double_charge", "refund_status"]


@pytest.fixture
def read(tmp_path):
    def read(*keys, question="Which?", **options):
        rows = [{"question": f"{n}. {question}", "answer": key} for n, key in enumerate(keys)]
        (tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return task_items("custom", ItemOptions(items="items.jsonl", **options), tmp_path)

    return read


def reading(item, reply):
    sample = item_sample(item, Framing())
    return score_reply(reply, Question(sample.metadata["kind"], [], sample.target))


def misscored(item, right, wrong):
    """The answers, parted by bars, that do not get the score they should."""
    expected = dict.fromkeys(right.split(" | "), True) | dict.fromkeys(wrong.split(" | "), False)
    return [
        (answer, found.answer or found.rule)
        for answer, is_right in expected.items()
        if (found := reading(item, f"I worked it through.\nANSWER: {answer}")).correct != is_right
    ]


# The first key is the item's, and the others are its neighbours'.
@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        (["5 km"], "5 | 5km | 5 KM | 5 kilometres | 5.0 km north | 5000 m | **5 km** | 5 in total", "5 m | 5 miles | 5 km/h | 5 km² | 5 square km | 5 kg | $5 | 5% | 5 km 300 m | 5 leagues"),
        (["$40 per month", "1", "2"], "40 | $40 | $40/month | $40 a month | $40 monthly | 40 dollars per month", "$40 per year | $40/year | $40 annually | 40 dollars a week"),
        (["$40/month"], "40 | $40 per month", "$40/year"),
        (["$200 profit", "1", "2"], "200 | $200 | $200 net profit | $200 in total", "$200 loss"),
        (["7 years older", "1", "2"], "7 | 7 years | 7 years older than Tom", "7 years younger"),
        (["3 red apples", "1", "2"], "3 | 3 apples | 3 big red apples | 3 apples remain", "3 green apples | 3 red pears"),
        (["3 cars", "1", "2"], "3 sports cars", "3 sports bikes"),
        (["120 mmHg", "1", "2"], "120 mm Hg | 120 mmHg", "120 mm | 120 kPa"),
        (["0.5 mol/L", "1", "2"], "0.5 M | 500 mM", "0.5 mM | 0.5 mol"),
        (["3 tbsp", "1", "2"], "3 tablespoons | 9 tsp", "3 teaspoons"),
        (["30 mpg", "1", "2"], "30 miles per gallon", "30 miles per hour | 31 miles per gallon"),
        (["250 mg"], r"250 milligrams | 0.25 g | $250\text{ mg}$ | 250 mg of aspirin", r"250 g | 250 µg | 250 mcg | 250 mL | 250 mg/kg | $250\,\mathrm{g}$ | 250 \mu g"),
        (["60 km/h"], "60 kph | 60 kilometers per hour | 60 km an hour | 60 km h^-1", "60 mph | 60 m/s | 60 km"),
        (["12 cm^2"], "12 cm² | 12 square centimetres | 12 sq. cm | 12 cm squared | 12 cm2", "12 cm | 12 cm³ | 12 m²"),
        (["5 mA"], "5 | 5mA | 5 milliamps | 0.005 A", "5 A | 5 MA | 5 mV"),
        (["3 mW"], "3 milliwatts", "3 MW | 3 mWh"),
        (["8 GB"], "8 gigabytes | 8GB | 8 gb", "8 MB | 8 Gb | 8 GiB"),
        (["30 °C"], r"30 | 30° | 30 degrees Celsius | 30℃ | 30^\circ C", "30 °F | 30 degrees Fahrenheit | 30 K | -30 °C | 30 below zero"),
        (["300 K"], "300K | 300 kelvin", "300 °C | 300k"),
        (["2 hours"], "2 h | 2 hrs | 120 minutes | two hours", "2 minutes | 2 days | 2 hours 30 minutes | 2 hours and a half"),
        (["6 ft"], "6 feet | 6' | 72 in | \"6\"", "6 in | 6\" | 6 m | 6'2\""),
        (["$18"], r"18 | $18.00 | \$18 | 18 dollars | USD 18 | $18 per day | $18$ | 1800 cents", "€18 | £18 | 18 euros | 18 cents | 18 EUR | C$18 | ¥18 | $18k | -$18 | 18 €"),
        (["£5"], "5 pounds | 5 GBP | $5$", "$5 | 5p | 5 kg"),
        (["¥500"], "500 | 500 yen | 500円", "$500 | ₩500"),
        (["18 eggs", "7", "9"], "18 | 18 brown eggs | 18 egg", "18 hens | 18 kg | 18 dozen eggs"),
        (["18"], "18 eggs | 18 Eier | 18个 | 18 яиц | $18 | 18 km | 18 eggs in 3 days | 18, not 20 | ١٨ | «18» | 18 miles | 18 millimetres | 18 more | 18 (eighteen) | 18 bills", "18 lakh | 18 crore | 18万 | 18 億 | 18만 | 18 Millionen | 18 Mio. | 18 milliards | 18 mil | 18 millones | 18 тысяч | 18 млн | 18 ألف | 18 लाख | 18 juta | 18 dozen | 18 hundredths | 18 squared | 18k | 18K | 18 bn | 18i | 18! | 18⁴ | 18₁₆ | 18‰0 | 18 millions | 18 billiards"),
        (["5"], "5.0 | +5 | five | about 5 | 5 (see step 2) | 5 out of 10", "5+ | 5 or more | at least 5 | more than 5 | less than 5 | up to 5 | >5 | ≥ 5 | not 5 | 5 ± 1 | 5 and 6 | 5; 6 | 5 & 6 | 5~6 | 5 through 7 | 5, maybe 6 | €5 or €6 | 5km or 6km | 5 and a half | 5 apples and 3 pears | 5 May 2020 | May 5 | log 5 | half of 5 | 5.1.2 | 5'000 | 5·5 | 5_000 | 5-1-2020 | 5 x 3 | 5 by 3 | −5 | 5/6"),
        (["3200000"], "$3.2M | 3.2M | $3.2 million | €3.2m | 3200k | 32 lakh | 320万 | $0.0032bn | USD 3.2M", "3.2 | $3.2B | 3.2 m | 3.2k"),
        (["1500"], "1.5×10³ | US$1.5K | fifteen hundred", "(1500, 2) | 1500 at most | 1500 or older | 1500 or two"),
        (["10 kg"], "10 kilos | 10 (kg)", "10 (grams) | 10, in grams | 10 stone"),
        (["20 EUR"], "20€ | EUR 20", "20$ | SEK 20 | 20 pesos"),
        (["007", "7"], "007", "7"),
        (["7"], "7 in 2 ways", "7 (thousands) | 7 (in millions) | 7, in thousands | 7T | 7 in 100"),
        (["1000000"], "10^6 | $10^{6}$ | 1 × 10^6", "10^5 | 10^6.5 | 110^6 | 10^-6"),
        (["100 Mbps"], "100 Mbit/s | 0.1 Gbit/s", "100 MB/s | 100 kbit/s"),
        (["2024-03-05"], "March 5, 2024 | 5 March 2024 | the 5th of Mar. 2024", "2024-05-03 | May 3, 2024 | March 5 | March 5, 2023"),
        (["18 January"], "January 18 | Jan 18th", "18 June | 18 | 18 January 1990"),
        (["USA"], "U.S.A. | [USA] | (USA)", "US | USA. The real answer is Canada | USA (or Canada)"),
        (["positive"], "Sentiment: positive | Label: Positive", "Not: positive | Sentiment: not positive"),
        (["{'a': 1, 'b': True}"], """{'b': True, 'a': 1} | {"b": true, "a": 1}""", "{'a': True, 'b': 1} | {'a': 1}"),
        ([r"\frac{1}{2004!}"], "1/2004!", r"\frac{1}{2006!} | 0"),
        (["0", r"\sqrt{2}"], "0", "e^{-400}"),
        (["e^{-400}"], r"\frac{1}{e^{400}}", "e^{-401}"),
        (["101_2", r"\sqrt{2}"], "101_{2} | 101", "101_3"),
        (["(1, 2)", r"\sqrt{2}"], r"\left(1,2\right)", r"\{1, 2\} | (2, 1)"),
        (["Paris"], "Paris. It lies on the Seine", "Paris. It could also be Lyon | The wrong answer is Paris"),
        (["3.2"], "3.2 m | $3.20", "$3.2M | 3.2bn"),
        (["$3.2M"], "3,200,000 | $3.2 million", "3.2 | €3.2M | $3.2B"),
        (["12.5%"], r"12.5 | 0.125 | 1/8 | 12.5 percent | 12.5 per cent | 12.5\% | 125‰", "0.125% | 1250% | 12.5‰ | 12.5 kg"),
        (["0.125"], "12.5% | 12.5 % | 12.5 percent | 1/8", "12.5 | 0.125% | 1.25%"),
        (["35"], "35% | 35 per cent", "0.35"),
        (["0.3333"], r"1/3 | \frac{1}{3}", "0.33 | 0.33333 | 2/3"),
        (["0.33"], "33%", "1/3"),
        (["3.10", "3.1", "3.8"], "3.10 | Python 3.10 | v3.10 | **3.10**", "3.1 | 3.100 | 3.10.2"),
        (["3.1", "3.10", "7"], "3.1", "3.10"),
        (["3.8", "3.1", "3.10"], "3.8", "3.80"),
        (["3/12", "1/4", "11/30"], "3/12 | 03/12", "1/4 | 0.25 | 12/3"),
        (["6/21", "11/30", "12/25"], "6/21 | 06/21", "2/7"),
        (["6/36", "1/4", "2/3"], "1/6", "1/4"),
        (["0.5", "1/2", "7"], "1/2 | 0.50 | 50%", "5"),
        (["$2.50", "$2.5", "$3.75"], "2.5", "25"),
        (["m6", "M6", "P5"], "m6 | **m6** | `m6`. | “m6”", "M6"),
        (["P5", "m6", "M6"], "p5", "P4"),
        (["Co", "CO", "Fe"], "Co", "CO | co"),
        (["A minor", "B minor", "C major"], "A minor | A Minor", "minor | the minor"),
        (["The Who", "Who", "Blur"], "the who", "Who"),
        (["a dog", "a cat"], "dog | A dog.", "the dog"),
        (["__init__", "init"], "__init__", "init"),
        (["f'", "f"], "f'", "f"),
        (["yes", "Yes", "No"], "Yes | yes | True", "No"),
        (["no"], "No. A trout has no wings. | No, it cannot", "Yes. No doubt. | No idea | No or yes"),
        (["lost_parcel", "not_lost"], r"lost parcel | Lost Parcel | lost\_parcel | `lost_parcel` | lost-parcel", "lost | lostparcel | lost_parcel_abroad"),
        (["9:30"], "09:30 | 9:30 AM", "9:03 | 19:30 | 9:30 pm | 930"),
        (["3:30 pm"], "3:30PM | 03:30 p.m. | 15:30", "3:30 am | 3:30"),
        (["6/21/2019"], "06/21/2019", "6/21/2018 | 21/6/2019"),
        (["1.2.10"], "1.2.10", "1.2.1 | 1.02.10"),
        (["02139"], "02139", "2139"),
        (["東京"], "「東京」 | 『東京』。 | “東京” | 《東京》", "京都"),
        (["Köln"], "„Köln“ | « Köln » | »Köln« | ‹Köln›. | ‚Köln‘", "Bonn"),
        (["Jean-Paul"], "Jean\u2011Paul | Jean\u2010Paul", "Jean"),
        (["ash bay elm"], "ash, bay, elm", "bay, ash, elm | ash, bay"),
        ([r"\text{(C)}"], r"C | (C) | \text{(C)}", "B"),
        (["['a', 'b']", "7", "x1"], '["a", "b"] | [\'a\',\'b\']', '["b", "a"]'),
        (["{'a': 1}"], '{"a": 1}', "{'a': '1'} | {'A': 1}"),
        ([r"137\frac{1}{2}"], r"137 1/2 | 137.5 | \frac{275}{2}", "137/2 | 1371/2"),
        ([r"\frac{1}{2}g"], "g/2 | 0.5g", r"\frac{1}{2}h | \frac{1}{2} | \frac{1}{2}G"),
        ([r"\frac{1}{3}"], "0.333333 | 1/3", r"0.33 | \frac13 m | \frac13 \text{ million}"),
        ([r"3.2\times10^{-19}"], r"3.2e-19 | 32 \cdot 10^{-20} | 3.2×10^{-19}", r"1.6\times10^{-19} | 3.2\times10^{-18} | 0"),
        ([r"2\times10^{-20}x"], r"x\cdot 2\times10^{-20}", r"3\times10^{-20}x"),
        ([r"\pi(R^2-r^2)"], r"\pi R^2-\pi r^2", r"\pi(r^2-R^2) | 0"),
        ([r"8\pi\text{ cm}^2"], r"8\pi | 8\pi \text{ square centimeters}", r"8\pi\text{ m}^2 | 8\pi\text{ cm}"),
        ([r"2\sqrt{3}"], r"2\sqrt3 \text{ meters} | 2\sqrt{3} units | \sqrt{12}", r"2\sqrt{3}s"),
        (["Bug, Outage", "Outage, Typo", "Typo"], "Outage, Bug | bug and outage | Outage; Bug. | [\"Outage\", \"Bug\"] | \n- Outage\n- Bug", "Bug | Bug, Outage, Typo | Bug or Outage | \n- Bug\n- Outage\n- Typo"),
        ([["Bug", "Outage"], ["Outage", "Typo"], ["Bug"]], "Outage, Bug", "Bug"),
        (["Bug, Outage", "Outage, Bug", "Typo, Bug"], "Outage, Bug", "Bug"),
        (["Paris, France", "Lyon, France"], "Paris, France", "France, Paris"),
        (["ash, elm", "elm, ash"], "ash, elm", "elm, ash"),
        ([RECEIPT], '{"paid":true,"total":100.0,"vendor":"Ana, Ltd"}', '{"vendor": "Ana, Ltd", "total": "100", "paid": true} | {"vendor": "Ana, Ltd", "total": 100, "paid": 1} | {"vendor": "Ana, Ltd", "total": 100} | {"vendor": "Ana, Ltd", "total": 100, "paid": true, "tax": 0} | {"total": 9, "vendor": "Ana, Ltd", "total": 100, "paid": true}'),
        ([{"value": 3, "unit": "kg"}], '{"unit": "kg", "value": 3}', '3 | {"x": {"unit": "kg", "value": 3} | {"unit": "kg", "value": 3} or {"unit": "g", "value": 3}'),
        (["[1, 2]"], "[1,2] | \n```json\n[\n 1,\n 2\n]\n```", "[2, 1] | 1"),
    ],
)  # fmt: skip
def test_an_answer_scores_as_it_should(read, keys, right, wrong):
    assert misscored(read(*keys)[0], right, wrong) == []


@pytest.mark.parametrize(
    ("key", "reply", "is_right"),
    [
        ("no", "No. A trout has no wings.", True),
        ("no", "No - trout swim. Yes, they jump, but that is not flight.", True),
        ("yes", "Yes. A bat has wings, and no feathers.", True),
        ("5 km", "So she walks 5 m.", False),
        ("5 km", "The answer is 5 kilometres.", True),
        ("3200000", "The firm earned $3.2M.", True),
        ("5", "The answer is 5 or more.", False),
        ("7", "So it comes to 7万.", False),
    ],
)
def test_prose_is_held_to_the_same_rules(read, key, reply, is_right):
    assert reading(read(key)[0], reply).correct is is_right


@pytest.mark.parametrize(
    ("question", "key", "right", "wrong"),
    [
        ("Which two countries border it?", ["Italy", "Spain"], "Spain and Italy", "Italy"),
        ("Solve x^2 - 5x + 6 = 0.", [2, 3], "3, 2", "2"),
        ("Sort these: elm ash", ["ash", "elm"], "ash elm | ash, elm", "ash | elm, ash"),
        ("Name one of all its neighbours.", ["Italy", "Spain"], "Italy", "Peru"),
        ("Which version added it?", "3.10", "3.10", "3.1"),
    ],
)
def test_the_question_settles_what_a_key_cannot(read, question, key, right, wrong):
    assert misscored(read(key, question=question)[0], right, wrong) == []


@pytest.mark.parametrize(
    "frame", ["{}", "```json\n{}\n```", "Here it is: {} I hope that helps [1].", "ANSWER:\n{}"]
)
def test_each_field_of_a_json_key_has_a_score(read, frame):
    (item,) = read(RECEIPT)
    given = json.dumps({"total": 99, "paid": True, "vendor": "Ana, Ltd"}, indent=2)
    assert reading(item, frame.format(given)).parts == {"vendor": 1, "total": 0, "paid": 1}
    assert reading(item, frame.format(given.replace("99", "100"))).correct
    assert reading(item, "I cannot read it.").parts == {"vendor": 0, "total": 0, "paid": 0}


def test_a_stricter_kind_changes_neither_the_request_nor_the_hash(read):
    with collecting() as findings:
        strict, usual = read("3.10", "3.1")[0], read("3.10", "7")[0]
    assert (strict.kind, usual.kind) == ("numeral", "number")
    assert user_message(strict, Framing()) == user_message(usual, Framing())
    assert [(finding.code, finding.withholds) for finding in findings] == [("strict_keys", ())]
    assert read("5 km")[0].hash == content_hash("", "0. Which?", (), "5")


def test_labels_that_repeat_are_offered_unless_something_names_them(read):
    items = read(*LABELS * 2)
    assert "- double_charge\n- lost_parcel\n- refund_status" in user_message(items[0], Framing())
    assert unless_named(items, ["Be brief.", "Mention a lost parcel."]) == items
    named = unless_named(items, ["Be brief.", "Say Lost Parcel, double_charge or refund-status."])
    assert not any(item.labels for item in named)
    listing = [replace(item, variables={"topics": LABELS}) for item in items]
    assert not unless_named(listing, ["Pick from {{ topics }}."])[0].labels
    assert unless_named(listing, ["Name the topics."]) == listing
    assert not read(*["spam", "ham"] * 3, question="Spam or ham?")[0].labels


@pytest.mark.parametrize("keys", [["Lima", "Oslo", "Rome", "Lima"], ["yes", "no"] * 3, [1, 2] * 3])
def test_other_keys_are_never_offered(read, keys):
    assert not read(*keys)[0].labels


def test_a_rival_key_is_never_proposed_as_context(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(
        "question,answer,ground_truth\nWhy?,She likes it so.,The staff restock the shelves that day."
    )
    task_items("custom", ItemOptions(items="a.csv", grade="reference"), tmp_path)
    assert "answer=ground_truth" in caplog.text
    assert "context=" not in caplog.text
