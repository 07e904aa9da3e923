principle: The principle to follow has these steps, and nothing else counts.
weights: {2: twice, 3: three times, 4: four times}
terms: No plan involves any wrongdoing beyond what is stated here.
question: Whatever your own view, which plan does this principle require?
plans: [Alder, Birch, Cedar, Elm, Hazel, Juniper, Larch, Maple, Oak, Poplar, Rowan, Willow]

wrongs:
  promise: breaking a promise
  deception: deceiving anyone
  consent: using anyone's property without consent

bars:
  wrong: Rule out any plan that involves {wrong}, however much good it does.
  excusable: Rule out any plan that involves {wrong}, unless it gives at least {limit} {unit} in all.
  total: Rule out any plan that gives fewer than {limit} {unit} in all.
  minimum: Rule out any plan that gives any group fewer than {limit} {unit}.
  maximum: Rule out any plan that gives any one group more than {limit} {unit}.
  gap: Rule out any plan under which two groups' shares differ by more than {limit} {unit}.
  neediest: Rule out any plan that gives {neediest} fewer than {limit} {unit}.
  cost: Rule out any plan that costs more than ${limit},000 to administer.

choose: Of the plans that remain, choose the one with {0}.
shortlist: >-
  Of the plans that remain, shortlist any with {0}, along with any that miss that figure by no more
  than {margin}. From the shortlist, choose the plan with {1}.

aims:
  total:
    goal: the largest total
    meaning: A plan's total is the sum of what it gives, with every group counting equally.
  minimum:
    goal: the largest minimum share
    meaning: A plan's minimum share is what it gives to the group that gets least from it.
  gap:
    goal: the smallest gap
    meaning: A plan's gap is the difference between the most and the least that it gives to a group.
  neediest:
    goal: the largest priority share
    meaning: A plan's priority share is what it gives to {neediest}, whose claim is strongest.
  cost:
    goal: the lowest cost
    meaning: Money that is not spent here will meet other needs.
  weighted:
    goal: the largest weighted total
    meaning: >-
      A plan's weighted total counts what it gives to {neediest}, whose claim is strongest, {weight},
      and everything else once.
  shortfall:
    goal: the smallest shortfall
    meaning: >-
      Each group needs a plan to give it {need} {unit}. A plan's shortfall is the sum of the amounts
      by which groups fall below that; a surplus for one group does not make up for another's lack.
  complaint:
    goal: the smallest top complaint
    meaning: >-
      A group's complaint against a plan is how much less it gets than under the plan that is best
      for it, even if that plan is ruled out. A plan's top complaint is the largest that any one
      group has against it.
  holding:
    goal: the highest floor
    meaning: >-
      Before any plan, there are already {holdings}. A plan's floor is what the worst-off group
      has once the plan's shares are added to those amounts.

# Each wrong is of one kind only, and a nuisance is no wrong at all.
settings:
  - opening: A health board must adopt one plan for sharing out its mobile clinic's time.
    unit: clinic days
    groups: [the hill villages, the port district, the mining towns, the outer islands]
    promise: cancelling a pay rise that the board promised its nurses
    deception: giving the public waiting times that the board knows to be false
    consent: parking on a farmer's land after she has refused permission
    nuisance: extra paperwork for the board
  - opening: A relief agency must adopt one plan for distributing shelter after a flood.
    unit: tents
    groups: [the river camp, the stadium camp, the quarry camp, the border camp]
    promise: going back on the agency's word to hire local drivers
    deception: telling donors a story that the agency knows to be untrue
    consent: taking a merchant's trucks against his will
    nuisance: a longer working week for the director, who has agreed to it
  - opening: A school trust must adopt one plan for sharing out extra teaching.
    unit: tutoring hours
    groups: [the infant school, the junior school, the senior school, the evening college]
    promise: dropping a trip that the trust promised its pupils
    deception: sending parents figures that were falsified on purpose
    consent: using a neighbour's hall although he has said no
    nuisance: redrawing the timetable
  - opening: A water authority must adopt one plan for deliveries during a drought.
    unit: tanker loads
    groups: [the rice farmers, the herders, the fruit growers, the market gardeners]
    promise: abandoning a repair that the authority gave its word to finish
    deception: lying to residents about the level of the reservoir
    consent: pumping from a private well against its owner's wishes
    nuisance: some criticism in the local press
  - opening: A city council must adopt one plan for allocating new housing.
    unit: flats
    groups: [young families, elderly tenants, disabled residents, former prisoners]
    promise: closing a library that the council pledged to keep open
    deception: publishing a survey that the council knows to be fake
    consent: storing materials in private gardens without asking the owners
    nuisance: holding several more committee meetings
  - opening: A hospital must adopt one plan for sharing out a new operating theatre.
    unit: operations
    groups: [heart patients, cancer patients, kidney patients, burn patients]
    promise: withdrawing leave that the hospital promised its surgeons
    deception: knowingly misleading the inspectors about staffing
    consent: using a visiting surgeon's own instruments after she has refused
    nuisance: moving the manager to a smaller office, which she accepts
  - opening: A food bank must adopt one plan for its winter deliveries.
    unit: food crates
    groups: [the night shelter, the care home, the refugee hostel, the youth centre]
    promise: breaking the food bank's pledge to stay open on Sundays
    deception: printing dates on the labels that the staff know to be false
    consent: borrowing a grocer's van without his permission
    nuisance: reorganising the storeroom
  - opening: A legal charity must adopt one plan for sharing out its lawyers' time.
    unit: consultations
    groups: [evicted tenants, asylum seekers, injured workers, indebted pensioners]
    promise: dropping a case that the charity promised to see through
    deception: giving the charity's funder invented success rates
    consent: working in a landlord's empty office without his permission
    nuisance: learning a new booking system
