from empiricaldist import Pmf

belief = Pmf.from_seq(["Bowl 1", "Bowl 2"])
belief *= [0.75, 0.5]
belief.normalize()
print("P(Bowl 1)", belief["Bowl 1"])
