"""What `fit` trains when it is not told. The choice follows the rows alone; docs/one-step.md gives the evidence."""

from nbsvm_cli.classifier.features.registry import KINDS
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.task import Task

CHARS = (2, 5)


def completed(recipe: Recipe, task: Task) -> Recipe:
    """Return the recipe with its members. A weight or beta that is still None is for the held-out rows to choose."""
    members = [_with_beta(member, recipe, task) for member in recipe.members]
    if len(members) == 1:
        members = [members[0]._replace(weight=1.0)]
    members = members or default_members(task)
    return recipe._replace(members=(*members, *added_members(recipe)))


def added_members(recipe: Recipe) -> list[MemberSettings]:
    """Return a member for each option that has a kind's name, as --encoder, unless the recipe has one."""
    present = {member.features for member in recipe.members}
    return [MemberSettings.of(kind) for kind in KINDS if kind in recipe.kind_options and kind not in present]


def _with_beta(member: MemberSettings, recipe: Recipe, task: Task) -> MemberSettings:
    is_open = member.weight is None and (task.shortlisted or member.features in recipe.kind_options)
    if member.beta is not None or is_open:
        return member
    return member._replace(beta=float(str(KINDS[member.features].settings["beta"])))


def default_members(task: Task) -> list[MemberSettings]:
    words, characters = {"ngrams": 2}, {"ngrams": 0, "chars": CHARS}
    return [MemberSettings.of(kind, **view) for view in (words, characters) for kind in ("nb", "tfidf")]
