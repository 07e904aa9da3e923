fractions: {1/3: one third, 2/3: two thirds, 1/4: one quarter, 3/4: three quarters, 1/5: one fifth,
  2/5: two fifths, 3/5: three fifths, 1/6: one sixth, 5/6: five sixths, 3/8: three eighths,
  5/8: five eighths}
multiples: {2: twice, 3: three times, 4: four times, 5: five times}

comparisons:
  more: "{n} more {things} than"
  fewer: "{n} fewer {things} than"
  times: "{multiple} as many {things} as"
  times_more: "{n} more than {multiple} as many {things} as"
  times_fewer: "{n} fewer than {multiple} as many {things} as"
  part: "{fraction} as many {things} as"
  percent_more: "{n}% more {things} than"
  percent_fewer: "{n}% fewer {things} than"
  percent_of: "{n}% as many {things} as"

people: [Aisha, Bruno, Carmen, Dev, Elena, Farid, Greta, Hugo, Imani, Jonas, Keiko, Liam, Mei, Nadia,
  Omar, Paula, Ravi, Sofia, Tariq, Wanda]
towns: [Ashby, Bexley, Corby, Denton, Elgin, Frome, Goole, Hythe, Ilkley, Jarrow, Kendal, Ludlow,
  Malton, Newark]
# Levels 4 to 8 draw on these too. A longer list above would change the items of levels 1 to 3.
more_people: [Anton, Bella, Chidi, Dora, Emil, Fatima, Gustav, Hana, Ivan, Julia, Kofi, Lucia, Marco,
  Noor, Oscar, Priya, Rosa, Stefan, Uma, Victor]
more_towns: [Alnwick, Bangor, Buxton, Crewe, Dover, Epsom, Filey, Grantham, Hexham, Ipswich, Keswick,
  Lewes, Louth, Marlow, Oban, Penrith, Perth, Ripon, Rugby, Selby, Stroud, Tenby, Truro, Whitby,
  Witney, Yeovil]
parties:
  - {opening: Some friends compared their scores in a video game., names: people, party: "{}",
    do: score, did: scored, things: points}
  - {opening: A writing group counted one day's work., names: people, party: "{}",
    do: write, did: wrote, things: words}
  - {opening: Some volunteers spent a month campaigning., names: people, party: "{}",
    do: deliver, did: delivered, things: leaflets}
  - {opening: A book club added up a year's reading., names: people, party: "{}",
    do: read, did: read, things: pages}
  - {opening: A cinema chain reviewed last week's sales., names: towns, party: "the {} cinema",
    do: sell, did: sold, things: tickets}
  - {opening: Several schools held a recycling drive., names: towns, party: "the {} school",
    do: collect, did: collected, things: cans}
  - {opening: A forestry service reviewed the season's work., names: towns, party: "the {} crew",
    do: plant, did: planted, things: trees}
  - {opening: A chain of bakeries counted a week's output., names: towns, party: "the {} bakery",
    do: bake, did: baked, things: loaves}

changes:
  more: "{n} more {things} are {added}"
  fewer: "{n} {things} are {removed}"
  packs_in: "{k} {packs} of {n} {things} each are {added}"
  packs_out: "{k} {packs} of {n} {things} each are {removed}"
  part: "all but {fraction} of the {things} there at that point are {removed}"
  less_part: "{fraction} of the {things} there at that point are {removed}"
  percent_more: "the number of {things} there at that point rises by {n}%"
  percent_fewer: "{n}% of the {things} there at that point are {removed}"
  percent_of: "all but {n}% of the {things} there at that point are {removed}"
openings:
  stock: "a {place} starts the month with {known} {things}."
  rewind: "a {place} starts the month with an unknown number of {things}."
questions:
  last: How many {things} does the {place} have now?
  worth: At ${factor} each, how much are the {things} now at the {place} worth?
  packs: How many {containers} are needed to hold all the {things} now at the {place}, if each holds {factor}?
  rewind: The {place} now has {known} {things}. How many did it have at the start of the month?
stocks:
  - {place: bookshop, things: books, added: delivered, removed: sold, packs: boxes, containers: bags}
  - {place: garden centre, things: seedlings, added: brought in, removed: sold, packs: trays, containers: tubs}
  - {place: food bank, things: tins, added: donated, removed: handed out, packs: cases, containers: bags}
  - {place: clinic, things: bandages, added: delivered, removed: used, packs: packs, containers: pouches}
  - {place: building site, things: tiles, added: delivered, removed: taken away, packs: crates, containers: boxes}
  - {place: school, things: notebooks, added: bought, removed: given away, packs: bundles, containers: boxes}
  - {place: pottery, things: mugs, added: made, removed: shipped out, packs: batches, containers: cartons}
  - {place: repair shop, things: batteries, added: delivered, removed: sold, packs: cartons, containers: trays}
