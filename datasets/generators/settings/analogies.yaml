terms: >-
  The two accounts share one pattern. Their members match one to one, and so do their kinds of
  link, with each link running in the same direction as its match.
counterpart: Which member of the second account plays the part that {} plays in the first?
inference: >-
  Suppose we learn that, in addition, {}. Under the same matching, what is the corresponding
  statement about the second account?

# Every verb is one-way, can be mutual, and implies nothing further when chained.
settings:
  - opening: This is how the staff of an office work together.
    member: "{}"
    labels: [Amara, Boris, Chen, Dalia, Emeka, Freya, Goran, Hana, Idris, Jun]
    verbs: [advises, sends reports to, covers for, checks the work of]
  - opening: This is how some island states deal with one another.
    member: "{}"
    labels: [Arvia, Belmar, Corvo, Drenna, Elbia, Farro, Galen, Hestra, Istra, Jorvik]
    verbs: [sells grain to, lends money to, spies on, sends students to]
  - opening: This is how the services of a website interact.
    member: the {} service
    labels: [login, search, billing, mail, upload, ranking, map, chat, storage, report]
    verbs: [queries, monitors, sends logs to, can restart]
  - opening: This is how the animals of a fable behave.
    member: the {}
    labels: [fox, crow, badger, hare, owl, stoat, toad, heron, mole, goat]
    verbs: [tricks, envies, steals from, hides from]
  - opening: This is how the firms of a port do business.
    member: the {}
    labels: [bakery, brewery, shipyard, foundry, laundry, tannery, sawmill, dairy, pottery, cannery]
    verbs: [supplies, owes money to, rents space from, holds shares in]
  - opening: This is how the proteins of a cell act on one another.
    member: the {} protein
    labels: [alpha, beta, gamma, delta, kappa, lambda, sigma, theta, omega, zeta]
    verbs: [activates, stabilises, transports, modifies]
  - opening: This is how the characters of a play treat one another.
    member: the {}
    labels: [duke, nurse, captain, poet, widow, judge, cook, priest, doctor, gardener]
    verbs: [admires, suspects, writes to, lies to]
  - opening: This is how the departments of a university depend on one another.
    member: the {} department
    labels: [history, physics, music, law, biology, drama, geography, nursing, chemistry, economics]
    verbs: [borrows rooms from, audits, lends staff to, marks exams for]
  - opening: This is how the robots of a factory cooperate.
    member: the {} robot
    labels: [red, blue, green, yellow, white, black, orange, purple, silver, brown]
    verbs: [passes parts to, recharges, inspects, cleans]
  - opening: This is how some newspapers treat one another.
    member: the {}
    labels: [Herald, Courier, Gazette, Tribune, Beacon, Chronicle, Echo, Sentinel, Mercury, Argus]
    verbs: [quotes, criticises, buys photographs from, recruits from]
  - opening: This is how the clubs of a league deal with one another.
    member: "{}"
    labels: [Ashby, Bexley, Corby, Denton, Elgin, Frome, Goole, Hythe, Ilkley, Jarrow]
    verbs: [lends players to, scouts, copies the tactics of, sells tickets for]
  - opening: This is how the members of an orchestra get along.
    member: the {}
    labels: [cellist, flautist, harpist, oboist, drummer, pianist, violinist, trumpeter, bassist, organist]
    verbs: [listens to, gives lifts to, teases, borrows music from]
