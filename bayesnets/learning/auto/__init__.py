"""Learning the "auto" classifier: which families to take, and how much to believe each.

`views` says how the features may be read. Every table is made of counts, so what a family says of
a training row can be worked out as if that row had never been counted (`terms`). On those held-out
terms, `weights` finds the non-negative weights that predict the target best, and `search` looks
for cliques that bear on what is still predicted badly. `stages` takes turns between the two.
"""
