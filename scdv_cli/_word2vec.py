# mypy: disable-error-code="valid-type, index"
"""The compiled loops of word2vec with negative sampling (Mikolov et al. 2013). `word2vec.py` is their caller.

They check no index. Every vector's width is a multiple of LANES, every word is a row of both tables, and `noise` has at
least twice `negative` entries.
"""

import cython
from cython import Py_ssize_t, p_float, p_int, ulonglong
from cython.cimports.libc.math import expf
from cython.cimports.libc.string import memset
from cython.cimports.nbsvm_cli.core._cpu import prefetch

import numpy as np  # isort: skip

LANES = 16  # the literal 16 below, which the compiler must know to vectorise the loops


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _dot(a: p_float, b: p_float, width: Py_ssize_t) -> cython.float:
    sums = cython.declare(cython.float[16])
    j: Py_ssize_t
    k: Py_ssize_t
    for k in range(16):
        sums[k] = 0
    for j in range(width // 16):
        for k in range(16):
            sums[k] += a[16 * j + k] * b[16 * j + k]
    for k in range(4):
        sums[k] = (sums[k] + sums[k + 4]) + (sums[k + 8] + sums[k + 12])
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add(target: p_float, factor: cython.float, source: p_float, width: Py_ssize_t) -> cython.void:
    j: Py_ssize_t
    for j in range(width):
        target[j] += factor * source[j]


@cython.final
@cython.cclass
class Word2Vec:
    """Updates `inputs` and `outputs`, both (n_words, width), in place. `noise` lists negative samples in turn."""

    inputs: cython.float[:, ::1]
    outputs: cython.float[:, ::1]
    noise: cython.int[::1]
    hidden: cython.float[::1]
    gradient: cython.float[::1]
    pending: cython.float[::1]
    prefix_sums: cython.float[:, ::1]
    differences: cython.float[:, ::1]
    width: Py_ssize_t
    window: Py_ssize_t
    negative: Py_ssize_t
    next_noise: Py_ssize_t
    state: ulonglong

    def __init__(self, inputs: object, outputs: object, noise: object, window: int, negative: int, seed: int) -> None:
        self.inputs, self.outputs, self.noise = inputs, outputs, noise
        self.width, self.window, self.state = self.inputs.shape[1], window, seed
        self.negative, self.next_noise = negative, 0
        self.hidden, self.gradient, self.pending = np.zeros((3, self.width), np.float32)
        self.prefix_sums, self.differences = np.zeros((2, 2 * window + 2, self.width), np.float32)

    def train(
        self, starts: cython.longlong[::1], words: cython.int[::1], rates: cython.float[::1], skipgram: cython.bint
    ) -> None:
        """Learn from the sentences words[starts[i]:starts[i + 1]], each at its learning rate."""
        i: Py_ssize_t
        with cython.nogil:
            for i in range(starts.shape[0] - 1):
                if starts[i + 1] - starts[i] < 2:
                    continue
                if skipgram:
                    self._skipgram(cython.address(words[starts[i]]), starts[i + 1] - starts[i], rates[i])
                else:
                    self._cbow(cython.address(words[starts[i]]), starts[i + 1] - starts[i], rates[i])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _random_below(self, limit: ulonglong) -> Py_ssize_t:
        """Draw from Knuth's linear congruential generator, whose upper bits are the good ones."""
        multiplier: ulonglong = 6364136223846793005
        self.state = self.state * multiplier + 1
        return (self.state >> 32) * limit >> 32

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _predict(self, hidden: p_float, word: cython.int, rate: cython.float) -> cython.void:
        """Take a step of logistic regression that tells `word` from noise. Leave hidden's step in `gradient`."""
        width: Py_ssize_t = self.width
        gradient: p_float = cython.address(self.gradient[0])
        output: p_float
        step: cython.float
        j: Py_ssize_t
        k: Py_ssize_t
        memset(gradient, 0, width * cython.sizeof(cython.float))
        if self.next_noise + 2 * self.negative > self.noise.shape[0]:
            self.next_noise = 0
        noise: p_int = cython.address(self.noise[self.next_noise])
        self.next_noise += self.negative
        for k in range(self.negative + 1):
            if k > 0:
                for j in range(width // 16):  # the next call's sample
                    prefetch(cython.address(self.outputs[noise[self.negative + k - 1], 16 * j]))
                if noise[k - 1] == word:
                    continue
            output = cython.address(self.outputs[word if k == 0 else noise[k - 1], 0])
            probability: cython.float = 1 / (1 + expf(min(max(-_dot(hidden, output, width), -12), 12)))
            step = rate * (1 - probability if k == 0 else -probability)
            for j in range(width):
                gradient[j] += step * output[j]
                output[j] += step * hidden[j]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _skipgram(self, words: p_int, length: Py_ssize_t, rate: cython.float) -> cython.void:
        """Predict each word from each of its neighbours."""
        centre: Py_ssize_t
        other: Py_ssize_t
        for centre in range(length):
            reach: Py_ssize_t = 1 + self._random_below(self.window)
            for other in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if other != centre:
                    vector: p_float = cython.address(self.inputs[words[other], 0])
                    self._predict(vector, words[centre], rate)
                    _add(vector, 1, cython.address(self.gradient[0]), self.width)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _cbow(self, words: p_int, length: Py_ssize_t, rate: cython.float) -> cython.void:
        """Predict each word from the mean of its neighbours, at a cost that does not grow with the window.

        A word's vector is read once, into prefix sums, as it enters the window. Its steps gather in a difference
        array, and are added once, as it leaves. Both arrays are rings.
        """
        width: Py_ssize_t = self.width
        window: Py_ssize_t = self.window
        pending: p_float = cython.address(self.pending[0])
        entering: Py_ssize_t
        j: Py_ssize_t
        memset(pending, 0, width * cython.sizeof(cython.float))
        memset(self._prefix_sum(0), 0, width * cython.sizeof(cython.float))
        memset(self._difference(0), 0, width * cython.sizeof(cython.float))
        for entering in range(length + 2 * window):
            centre: Py_ssize_t = entering - window
            leaving: Py_ssize_t = centre - window
            if entering < length:
                vector: p_float = cython.address(self.inputs[words[entering], 0])
                before: p_float = self._prefix_sum(entering)
                after: p_float = self._prefix_sum(entering + 1)
                for j in range(width):
                    after[j] = before[j] + vector[j]
                memset(self._difference(entering + 1), 0, width * cython.sizeof(cython.float))
            if 0 <= centre < length:
                for j in range(width // 16):
                    prefetch(cython.address(self.inputs[words[min(entering + 1, length - 1)], 16 * j]))
                    prefetch(cython.address(self.outputs[words[min(centre + 1, length - 1)], 16 * j]))
                reach: Py_ssize_t = 1 + self._random_below(window)
                self._cbow_step(words[centre], max(centre - reach, 0), centre, min(centre + reach + 1, length), rate)
            if leaving >= 0:
                _add(pending, 1, self._difference(leaving), width)
                _add(cython.address(self.inputs[words[leaving], 0]), 1, pending, width)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _cbow_step(
        self, word: cython.int, start: Py_ssize_t, centre: Py_ssize_t, stop: Py_ssize_t, rate: cython.float
    ) -> cython.void:
        """Predict `word` from the positions start:centre and centre + 1:stop."""
        hidden: p_float = cython.address(self.hidden[0])
        gradient: p_float = cython.address(self.gradient[0])
        left_start: p_float = self._prefix_sum(start)
        left_end: p_float = self._prefix_sum(centre)
        right_start: p_float = self._prefix_sum(centre + 1)
        right_end: p_float = self._prefix_sum(stop)
        share: cython.float = 1.0 / (stop - start - 1)
        j: Py_ssize_t
        for j in range(self.width):
            hidden[j] = share * ((left_end[j] - left_start[j]) + (right_end[j] - right_start[j]))
        self._predict(hidden, word, rate)
        _add(self._difference(start), 1, gradient, self.width)
        _add(self._difference(centre), -1, gradient, self.width)
        _add(self._difference(centre + 1), 1, gradient, self.width)
        _add(self._difference(stop), -1, gradient, self.width)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _prefix_sum(self, position: Py_ssize_t) -> p_float:
        """The sum of the vectors before this position."""
        return cython.address(self.prefix_sums[position % self.prefix_sums.shape[0], 0])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _difference(self, position: Py_ssize_t) -> p_float:
        """The steps owed to this position, less those owed to the one before."""
        return cython.address(self.differences[position % self.differences.shape[0], 0])
