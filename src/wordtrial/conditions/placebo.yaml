# Stand-ins for a placebo ban: real words and marks that a reply would hardly ever hold.
words: >-
  ka oe gju zax kex wem fub yex neb gyve yegg quop kine fane mome thew cwms glebe snath withy fleam
  sprag twill ketch quern dwale grike thole bosky gimlet tussock spinney wimple firkin furbelow
  gambrel kirtle lappet mattock noggin oxbow pannier quoin ruddle skirl tabard umbel vetch wattle
  zarf almagest barouche calabash dovecote escritoire farthingale gallimaufry haversack inglenook
  jackdaw kedgeree loblolly mangelwurzel nainsook ocarina palanquin quincunx reticule sackbut
  tantalus ukelin verdigris wainscot xebec yarborough zabaglione antimacassar bombazine clerestory
  dirndl epergne fustian gimcrack hautboy isinglass jerkin kohlrabi lorgnette mullion nankeen orrery
  pomander quadrille rondure samovar tumbrel usquebaugh vinaigrette whiffletree yashmak zibeline
  balbriggan chalcedony dulcimer eglantine flageolet gazpacho hornbeam jacaranda kinkajou liripipe
  marchpane nacreous oubliette portcullis quagga rutabaga spikenard tamarisk velocipede whortleberry
  boustrophedon chryselephantine tintinnabulation snickersnee callipygian susurration widdershins
  flibbertigibbet pettifoggery cattywampus taradiddle bumbershoot collywobbles gardyloo hobbledehoy
punctuation: ¶ ‽ ⁂ ‡ ※ ❡ ⸮ ⁋ ⁊ ⸘ ⹀ ⁑ ❦ ⁜ ⸙ ⸎
