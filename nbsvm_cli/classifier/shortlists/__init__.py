"""Which classes a row meets: all of them, or among thousands only a shortlist.

`scope.choose_scope` decides, once for a training run. The rest of the classifier passes on the `Scope` and each batch's
`Candidates`, and never asks which form they have.
"""
