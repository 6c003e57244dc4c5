"""What `fit` trains when it is not told. The choice follows the rows alone."""

from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.shortlists.scope import is_shortlisted
from nbsvm_cli.classifier.training.task import Task

CHARS = (2, 5)
# Character n-grams cost about eight times what words do, so they have a budget of characters.
MOST_CHARACTERS, MOST_SHORT_CHARACTERS = 8_000_000, 40_000_000
MOST_SHORTLISTED_CHARACTERS = 4_000_000
SHORT_TEXT = 300  # characters, on average


def with_members(recipe: Recipe, task: Task) -> Recipe:
    """Return the recipe with all its members. A weight or beta that is still None is for held-out rows to choose."""
    if not recipe.members:
        recipe = _default(recipe, task)
    elif is_shortlisted(task):  # most classes have few rows, and the centroids then need their say
        recipe = recipe._replace(
            members=tuple(member._replace(weight=member.weight or 1.0) for member in recipe.members)
        )
    else:
        recipe = recipe._replace(members=tuple(member.settled() for member in recipe.members))
    return recipe._replace(members=(*recipe.members, *recipe.named_kinds()))


def _default(recipe: Recipe, task: Task) -> Recipe:
    is_binary = task.target.n_columns < task.target.n_classes
    is_short = task.n_characters <= SHORT_TEXT * task.n_rows
    if is_shortlisted(task) and is_short and task.n_characters <= MOST_SHORTLISTED_CHARACTERS:
        members = [
            MemberSettings.of("tfidf"),
            MemberSettings.of("nb", norm="tfidf"),
            MemberSettings.of("tfidf", ngrams=0, chars=CHARS),
        ]
    elif is_shortlisted(task):
        members = [MemberSettings.of("tfidf", ngrams=1)]
    elif task.n_characters <= (MOST_SHORT_CHARACTERS if is_short else MOST_CHARACTERS):
        # Under one norm, the two tables over words add up to one.
        members = [
            MemberSettings.of("nb", norm="tfidf"),
            MemberSettings.of("tfidf", beta=1.0),
            MemberSettings.of("nb", ngrams=0, chars=CHARS, norm="tfidf"),
        ]
        if is_binary and not is_short:  # the paper's own form, in which a longer text has more say
            members.append(MemberSettings.of("nb", alpha=1.0, norm="none", cost=0.03))
    else:
        # The n-grams of a single row are two thirds of all, and add little here. With two classes, nor does a blend.
        members = [MemberSettings.of("nb")]
        if not is_binary:
            members.append(MemberSettings.of("nb", ngrams=1, norm="tfidf"))
        recipe = recipe._replace(min_df=recipe.min_df or 2)
    return recipe._replace(members=tuple(members))
