order: >-
  Where several rules apply, the one with the {} number decides. "Or" includes the case where both
  are true.
terms: [flagged, notable, special, reportable, listed, tracked]
gaps: Nothing else is recorded about it, but the rest can be worked out from the definitions.
# Levels 4 to 8 draw on these too, and on each setting's `more_attributes`.
more_terms: [approved, audited, certified, cleared, coded, endorsed, exempt, featured, graded,
  eligible, licensed, logged, monitored, nominated, pooled, preferred, queued, ranked, rated,
  referred, screened, starred, tagged, vetted]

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
    more_attributes:
      - [is gift-wrapped, is not gift-wrapped]
      - [is magnetic, is not magnetic]
      - [is dented, is not dented]
      - [is addressed by hand, is not addressed by hand]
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
    more_attributes:
      - [is water-stained, is not water-stained]
      - [is a hardback, is not a hardback]
      - [is in French, is not in French]
      - [is about travel, is not about travel]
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
    more_attributes:
      - [is written in Spanish, is not written in Spanish]
      - [is about a laptop, is not about a laptop]
      - [is politely worded, is not politely worded]
      - [is from a new customer, is not from a new customer]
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
    more_attributes:
      - [is shiny, is not shiny]
      - [is venomous, is not venomous]
      - [is blind, is not blind]
      - [is found near water, is not found near water]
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
    more_attributes:
      - [is scented, is not scented]
      - [is in a clay pot, is not in a clay pot]
      - [is edible, is not edible]
      - [is native, is not native]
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
    more_attributes:
      - [is handwritten, is not handwritten]
      - [is about music, is not about music]
      - [is from abroad, is not from abroad]
      - [is signed, is not signed]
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
    more_attributes:
      - [is painted blue, is not painted blue]
      - [is rented, is not rented]
      - [is leaking, is not leaking]
      - [is fitted with radar, is not fitted with radar]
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
    more_attributes:
      - [is Swiss, is not Swiss]
      - [is scratched, is not scratched]
      - [is running, is not running]
      - [is made of oak, is not made of oak]
