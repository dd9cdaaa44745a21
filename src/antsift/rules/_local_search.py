"""Hill climbing on one rule: the best terminal to put in place of, or beside, each part."""

import numpy as np

from antsift._utils.compiling import kernel
from antsift.rules._fitness import (
    LIKELIHOOD,
    Objective,
    best_class,
    count_groups,
    likelihood_gain,
    measure_rule,
)

# A program is a rule in postfix order. Terminal t is the token 2t, and its negation 2t + 1.
AND_TOKEN, OR_TOKEN = -1, -2

# The spare bit sets that `best_step` needs, beside one for each condition of the program.
SPARE = 5
_IF_FALSE, _IF_TRUE, _PART, _FIXED, _OPEN = range(SPARE)
_INSTEAD = 0


@kernel
def _run(
    program: np.ndarray, first: int, last: int, forced: int, bits: np.ndarray, spare: int, out: int
) -> None:
    """Put the rows of `program` in a bit set.

    The part from `first` to `last` counts as `forced`, 0 or 1; with -1 that part alone is run.
    """
    top, ones = spare + SPARE - 1, ~np.uint64(0)
    for position in range(len(program)):
        token = program[position]
        if (first <= position <= last) == (forced >= 0):
            if position == last:
                top += 1
                for word in range(bits.shape[1]):
                    bits[top, word] = ones if forced else np.uint64(0)
        elif token >= 0:
            top += 1
            flip = ones if token & 1 else np.uint64(0)
            for word in range(bits.shape[1]):
                bits[top, word] = bits[token >> 1, word] ^ flip
        else:
            top -= 1
            for word in range(bits.shape[1]):
                one, other = bits[top, word], bits[top + 1, word]
                bits[top, word] = one & other if token == AND_TOKEN else one | other
    for word in range(bits.shape[1]):
        bits[spare + out, word] = bits[top, word] & bits[-1, word]


@kernel
def _open_rows(bits: np.ndarray, spare: int, joint: int) -> None:
    """Find the rows covered whatever the new terminal says, and those that it decides."""
    for word in range(bits.shape[1]):
        low, high = bits[spare + _IF_FALSE, word], bits[spare + _IF_TRUE, word]
        now = low | (high & bits[spare + _PART, word])
        fixed = now if joint == OR_TOKEN else low
        bits[spare + _FIXED, word] = fixed
        bits[spare + _OPEN, word] = (now if joint == AND_TOKEN else high) & ~fixed


@kernel
def best_step(
    program: np.ndarray, bits: np.ndarray, n_terminals: int, objective: Objective
) -> tuple[float, int, np.ndarray]:
    """Return the fitness, class and program of the best rule one step from `program`.

    A step drops a part, puts a terminal in its place, or joins a terminal to it by AND or OR.
    `program` itself comes back unless a step beats it.
    """
    strata, payoffs, totals, log_gamma, measure, exponent, cost, max_length = objective
    spare, everything, length = n_terminals, len(bits) - 1, (len(program) + 1) // 2
    fixed, free = np.empty(len(payoffs)), np.empty(len(payoffs))
    met, counts = np.empty(len(payoffs)), np.empty(len(payoffs))
    alone, false, true = np.int64(-1), np.int64(0), np.int64(1)

    _run(program, false, len(program) - 1, alone, bits, spare, np.int64(_PART))
    count_groups(bits, spare + _PART, everything, strata, counts)
    value, best_label = measure_rule(counts, objective)
    best = value - cost * length if length <= max_length else -np.inf
    best_program = program

    for last in range(len(program)):
        first, size = _part_ending_at(program, last)
        _run(program, first, last, false, bits, spare, np.int64(_IF_FALSE))
        _run(program, first, last, true, bits, spare, np.int64(_IF_TRUE))
        _run(program, first, last, alone, bits, spare, np.int64(_PART))
        if size < length and length - size <= max_length:
            parent = _parent(program, last)
            neutral = _IF_TRUE if program[parent] == AND_TOKEN else _IF_FALSE
            count_groups(bits, spare + neutral, everything, strata, counts)
            value, label = measure_rule(counts, objective)
            if value - cost * (length - size) > best + 1e-9:
                best, best_label = value - cost * (length - size), label
                best_program = _edit(program, first, last, parent, false, false)
        for joint in range(_INSTEAD, OR_TOKEN - 1, -1):
            new_length = length + 1 - (size if joint == _INSTEAD else 0)
            # Joining to a part as its parent does is the same as joining to the parent.
            repeated = size < length and joint == program[_parent(program, last)]
            if new_length > max_length or repeated:
                continue
            _open_rows(bits, spare, joint)
            count_groups(bits, spare + _FIXED, everything, strata, fixed)
            count_groups(bits, spare + _OPEN, everything, strata, free)
            for token in range(2 * n_terminals):
                if not token & 1:
                    count_groups(bits, token >> 1, spare + _OPEN, strata, met)
                for group in range(len(counts)):
                    counts[group] = fixed[group] + (
                        free[group] - met[group] if token & 1 else met[group]
                    )
                if measure == LIKELIHOOD:
                    value, label = likelihood_gain(counts, totals, log_gamma)
                else:
                    value, label = best_class(counts, payoffs, totals, measure, exponent)
                if value - cost * new_length > best + 1e-9:
                    best, best_label = value - cost * new_length, label
                    best_program = _edit(program, first, last, alone, token, joint)
    return best, best_label, best_program


@kernel
def _part_ending_at(program: np.ndarray, last: int) -> tuple[int, int]:
    """Return where the part that ends at `last` begins, and how many conditions it has."""
    first, wanted = last + 1, 1
    while wanted:
        first -= 1
        wanted += 1 if program[first] < 0 else -1
    return first, (last - first + 2) // 2


@kernel
def _parent(program: np.ndarray, last: int) -> int:
    position, above = last + 1, 0
    while program[position] >= 0 or above > 1:
        above += 1 if program[position] >= 0 else -1
        position += 1
    return position


@kernel
def _edit(
    program: np.ndarray, first: int, last: int, parent: int, token: int, joint: int
) -> np.ndarray:
    """Drop a part with its `parent`; or, if that is -1, put `token` in its place or beside it."""
    edited, size = np.empty(len(program) + 2, np.int64), 0
    for position in range(len(program)):
        if position != parent and (joint != _INSTEAD or not first <= position <= last):
            edited[size] = program[position]
            size += 1
        if position == last and parent < 0:
            edited[size], edited[size + 1] = token, joint
            size += 1 if joint == _INSTEAD else 2
    return edited[:size]
