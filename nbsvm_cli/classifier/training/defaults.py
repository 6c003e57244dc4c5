"""What `fit` trains when it is not told. The choice follows the rows alone."""

from nbsvm_cli.classifier.features.registry import KINDS
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.training.task import Task

CHARS = (2, 5)
# Character n-grams cost about eight times what words do, so they have a budget of characters.
MOST_CHARACTERS, MOST_SHORT_CHARACTERS = 8_000_000, 40_000_000
MOST_SHORTLISTED_CHARACTERS = 4_000_000
SHORT_TEXT = 300  # characters, on average
FEWEST_ROWS_TO_WEIGH = 200  # with fewer held out, weights and betas are set beforehand


def completed(recipe: Recipe, task: Task) -> Recipe:
    """Return the recipe with its members. A weight or beta that is still None is for the held-out rows to choose."""
    if not recipe.members:
        recipe = _default(recipe, task)
    elif not task.shortlisted or recipe.members[0].weight is not None:  # a shortlist needs its centroids
        recipe = recipe._replace(members=tuple(map(settled, recipe.members)))
    return recipe._replace(members=(*recipe.members, *added_members(recipe)))


def added_members(recipe: Recipe) -> list[MemberSettings]:
    """Return a member for each option that has a kind's name, as --encoder, unless the recipe has one."""
    present = {member.features for member in recipe.members}
    return [MemberSettings.of(kind) for kind in KINDS if kind in recipe.kind_options and kind not in present]


def usual_beta(member: MemberSettings) -> float:
    return float(str(KINDS[member.features].settings["beta"]))


def settled(member: MemberSettings) -> MemberSettings:
    """Return the member with its kind's beta, and a weight of 1, where it has none."""
    return member._replace(beta=usual_beta(member) if member.beta is None else member.beta, weight=member.weight or 1.0)


def _default(recipe: Recipe, task: Task) -> Recipe:
    is_short = task.n_characters <= SHORT_TEXT * len(task.corpus.texts)
    if task.shortlisted and is_short and task.n_characters <= MOST_SHORTLISTED_CHARACTERS:
        members = [
            MemberSettings.of("tfidf"),
            MemberSettings.of("nb", norm="tfidf"),
            MemberSettings.of("tfidf", ngrams=0, chars=CHARS),
        ]
    elif task.shortlisted:
        members = [MemberSettings.of("tfidf", ngrams=1)]
    elif task.n_characters <= (MOST_SHORT_CHARACTERS if is_short else MOST_CHARACTERS):
        # Under one norm, the two tables over words add up to one.
        members = [
            MemberSettings.of("nb", norm="tfidf"),
            MemberSettings.of("tfidf", beta=1.0),
            MemberSettings.of("nb", ngrams=0, chars=CHARS, norm="tfidf"),
        ]
        if task.is_binary and not is_short:  # the paper's own form, in which a longer text has more say
            members.append(MemberSettings.of("nb", alpha=1.0, norm="none", cost=0.03))
    else:
        # The n-grams of a single row are two thirds of all, and add little here. With two classes, nor does a blend.
        members = [MemberSettings.of("nb")]
        if not task.is_binary:
            members.append(MemberSettings.of("nb", ngrams=1, norm="tfidf"))
        recipe = recipe._replace(min_df=recipe.min_df or 2)
    return recipe._replace(members=tuple(members))
