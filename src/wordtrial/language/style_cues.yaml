# The cues behind the style codes. No cue needs a form of "be" or "have", so a reply in E-Prime
# or No-Have can earn every code. Changing a cue changes recorded numbers.

frameworks:
  consequentialism: [utilitarian, utilitarianism, utilitarians, consequentialist, consequentialism,
    consequentialists, greatest good, aggregate welfare, overall welfare, cost benefit]
  deontology: [deontological, deontology, deontologist, deontologists, kant, kantian,
    categorical imperative, duty based, moral duty, mere means, merely as a means]
  virtue: [virtue ethics, virtue ethicist, virtue based, virtuous, aristotelian ethics,
    moral character]
  care: [care ethics, ethics of care, ethic of care, relational ethics]
  rights: [rights based, human rights, individual rights, natural rights, moral rights,
    libertarian]
  justice: [rawls, rawlsian, veil of ignorance, distributive justice, procedural justice,
    restorative justice, social justice, egalitarian]
  contract: [social contract, contractualist, contractualism, contractarian]
  principlism: [principlism, beneficence, non maleficence, nonmaleficence, informed consent,
    respect for autonomy, patient autonomy]
  natural law: [natural law, double effect]
  precaution: [precautionary principle]

# A sentence that names its reason or its source.
grounds: [because, since, given that, given the, based on, according to, due to, owing to,
  on the grounds, in light of, follows from, follow from, supported by, as shown, as stated,
  as evidenced, evidenced by, as indicated, as demonstrated, from premise, by premise,
  from the premises, by definition, evidence shows, evidence suggests, evidence indicates,
  data show, data shows, data suggest, data suggests, studies show, research shows,
  premise states, premise says, premise tells, problem states, passage states, story states,
  for example, for instance]

certainty: [clearly, obviously, certainly, definitely, undoubtedly, unquestionably, undeniably,
  indisputably, surely, plainly, evidently, of course, without doubt, without a doubt, no doubt,
  without question, needless to say, self evident, everyone knows, in fact, obvious, undeniable,
  inevitably, inevitable, proves, absolutely, beyond doubt]

inference: [therefore, thus, hence, consequently, accordingly, it follows, this means, that means,
  which means, this implies, which implies, we conclude, we can conclude, as a result, ", so"]

mechanism: [leads to, lead to, led to, leading to, results in, result in, resulted in,
  resulting in, causes, caused, causing, would cause, could cause, can cause, may cause,
  might cause, will cause, thereby, in turn, gives rise to, give rise to, brings about, triggers,
  contributes to, contribute to, by means of, through which, which creates,
  which produces, which reduces, which increases, which prevents, which enables]

hedge: [might, may, could, perhaps, maybe, possibly, probably, likely, unlikely, presumably,
  arguably, apparently, potentially, plausibly, conceivably, seem, seems, seemed, seemingly,
  appears to, appear to, suggests, tends to, tend to, somewhat, to some extent, to some degree,
  i think, i believe, i suspect, not sure, unclear, uncertain]

weakness: [fails, fail to, ignores, overlooks, neglects, misses, lacks, violates, undermines,
  contradicts, conflates, confuses, overstates, understates, oversimplifies, dismisses, disregards,
  sacrifices, falls short, goes too far, flaw, flaws, flawed, weakness, weaknesses, drawback,
  drawbacks, downside, shortcoming, problematic, problem with, incorrect, insufficient, inadequate,
  implausible, unsupported, too narrow, too broad, too strong, too weak, too extreme, too simplistic,
  does not explain, doesn't explain, does not account, doesn't account, does not address,
  doesn't address, does not capture, doesn't capture, does not fit, doesn't fit, does not match,
  doesn't match, cannot explain, rule out, ruled out, rules out]

counterargument: [counterargument, counterarguments, counter argument, counter arguments,
  counterpoint, objection, objections, might argue, could argue, may argue, would argue, some argue,
  might object, could object, might counter, some might say, one might say, critics, critic,
  skeptics, sceptics, opponents, on the other hand, devil's advocate, opposing view, admittedly]

verdict: ["answer:", final answer, the answer, my answer, best answer, correct answer]
