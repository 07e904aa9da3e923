order: >-
  Where several rules apply, the one with the {} number decides. "Or" includes the case where both
  are true.
terms: [flagged, notable, special, reportable, listed, tracked]

# An attribute is a predicate and its denial, or a measurement. No attribute implies another.
settings:
  - opening: A depot sorts parcels by these rules.
    noun: parcel
    verdict: goes {}
    ask: How does it travel?
    categories: [by van, by rail, by air, by barge]
    attributes:
      - [is fragile, is not fragile]
      - [is insured, is not insured]
      - [contains liquid, contains no liquid]
      - [needs a signature, needs no signature]
      - [is prepaid, is not prepaid]
      - [has a barcode, has no barcode]
      - weighs {} kg
      - is {} cm tall
  - opening: A library places its books by these rules.
    noun: book
    verdict: belongs in {}
    ask: Where does it belong?
    categories: [the annex, the reading room, the basement, the gallery]
    attributes:
      - [is illustrated, is not illustrated]
      - [is signed, is not signed]
      - [has an index, has no index]
      - [was donated, was not donated]
      - [is a translation, is not a translation]
      - [has a dust jacket, has no dust jacket]
      - is {} years old
      - has {} chapters
  - opening: A help desk routes its tickets by these rules.
    noun: ticket
    verdict: goes to {}
    ask: Where does it go?
    categories: [the Lisbon team, the Nairobi team, the Osaka team, the Denver team]
    attributes:
      - [mentions a refund, does not mention a refund]
      - [has an attachment, has no attachment]
      - [came by email, did not come by email]
      - [was reopened, was not reopened]
      - [is marked urgent, is not marked urgent]
      - [quotes an error code, quotes no error code]
      - has waited {} hours
      - affects {} users
  - opening: A field guide to the beetles of a remote island gives these rules.
    noun: beetle
    verdict: is classed as {}
    ask: How is it classed?
    categories: [a morvid, a tessaline, a quillet, a drossid]
    attributes:
      - [has horns, has no horns]
      - [can fly, cannot fly]
      - [is striped, is not striped]
      - [feeds at night, does not feed at night]
      - [burrows, does not burrow]
      - [has hairy legs, does not have hairy legs]
      - is {} mm long
      - lives for {} weeks
  - opening: A plant nursery houses its stock by these rules.
    noun: plant
    verdict: is kept in {}
    ask: Where is it kept?
    categories: [the glasshouse, the courtyard, the tunnel, the walled garden]
    attributes:
      - [is in flower, is not in flower]
      - [has thorns, has no thorns]
      - [was grafted, was not grafted]
      - [is evergreen, is not evergreen]
      - [needs a stake, needs no stake]
      - [is reserved, is not reserved]
      - is {} cm tall
      - costs {} dollars
  - opening: A foundation assigns grant applications by these rules.
    noun: application
    verdict: is read by {}
    ask: Who reads it?
    categories: [the trustees, the director, the regional panel, the outside assessor]
    attributes:
      - [comes from a charity, does not come from a charity]
      - [arrived late, did not arrive late]
      - [includes a budget, includes no budget]
      - [names a partner, names no partner]
      - [involves travel, involves no travel]
      - [is a resubmission, is not a resubmission]
      - runs to {} pages
      - covers {} months
  - opening: A harbour assigns moorings by these rules.
    noun: boat
    verdict: moors at {}
    ask: Where does it moor?
    categories: [the north quay, the old pier, the marina, the breakwater]
    attributes:
      - [carries passengers, carries no passengers]
      - [has a mast, has no mast]
      - [is registered abroad, is not registered abroad]
      - [needs fuel, needs no fuel]
      - [has a booking, has no booking]
      - [has a wooden hull, does not have a wooden hull]
      - is {} metres long
      - is staying for {} days
  - opening: An auction house allocates clocks by these rules.
    noun: clock
    verdict: is offered in {}
    ask: In which sale is it offered?
    categories: [the spring sale, the summer sale, the autumn sale, the winter sale]
    attributes:
      - [chimes, does not chime]
      - [has a pendulum, has no pendulum]
      - [was restored, was not restored]
      - [bears a signature, bears no signature]
      - [is gilded, is not gilded]
      - [comes with a key, comes without a key]
      - weighs {} kg
      - is {} cm wide
