"""Running work on every fold, for `cv` and `sweep --folds`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.core.sampling import shuffled_parts
from nbsvm_cli.stages.splitter import Splitter

Result = TypeVar("Result")


class Fold(NamedTuple):
    """`repeat` and `number` count from 0, and `fold_of` has each row's fold in this repeat."""

    repeat: int
    number: int
    seed: int
    fold_of: Array

    @property
    def is_held_out(self) -> Array:
        return self.fold_of == self.number

    def parts(self) -> tuple[Array, Array]:
        """Return the training rows and the held-out rows, in the order in which `split` writes them."""
        return shuffled_parts(self.is_held_out, self.seed)


def deal_folds(splitter: Splitter, count: int, seed: int, repeats: int = 1, order: Array | None = None) -> list[Fold]:
    """Return the folds of every repeat. Each repeat takes the next seed.

    The caller's row i is the splitter's row order[i].
    """
    deals = [splitter.deal(count, seed + repeat) for repeat in range(repeats)]
    deals = deals if order is None else [fold_of[order] for fold_of in deals]
    return [
        Fold(repeat, number, seed + repeat, deals[repeat]) for repeat, number in product(range(repeats), range(count))
    ]


def run_folds(
    folds: Sequence[Fold], tasks: Sequence[Callable[[Fold, int], Result]], runner: Runner, threads: int, processes: int
) -> Iterator[Result]:
    """Yield task(fold, its threads) for each fold and, within a fold, for each task."""
    jobs = list(product(range(len(folds)), range(len(tasks))))  # only these numbers go to a worker for each job

    def run(job: tuple[int, int], job_threads: int) -> Result:
        return tasks[job[1]](folds[job[0]], job_threads)

    return progress.track(runner.map_processes(run, jobs, threads, processes), "folds", total=len(jobs), unit=" jobs")
