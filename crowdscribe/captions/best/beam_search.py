"""The compiled search of the `best` method.

Like the search of section 3.4 of the A* paper, it writes the caption as it aligns, and a node is a
position in each voice with the last two words written. A node also holds a clock: when the last
word was said, as a mean and a variance. Nodes that have used up the same number of words compete
for a place in a beam, so the time taken grows only in step with the words.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdscribe.captions.best.costs import Costs
from crowdscribe.captions.word_costs import Integers, Reals, Singles, WordCosts, word_cost
from crowdscribe.compiling import compiled

Flags = NDArray[np.bool_]

NO_WORD = -1
FRESH, RUNNING = 0, 1  # A typist falls behind in a run of words, and catches up by leaving it.
_HASH_MULTIPLIER = 0x5851F42D4C957F2D
_MARGIN = 10.0  # a node this much worse than its beam's best is not expanded
_DOUBT = 4.0  # a voice's joining or not is tried both ways if they are this close,
_MOST_DOUBTS = 3  # for at most this many voices
_LOOK_AHEAD = 2.5  # seconds after the earliest waiting word in which another may come first
_NEAR = 3.0  # seconds within which two voices' equal words are probably one
DISTRUST = -1.0  # below this trust, a typist's words soon count for nothing
_ROOM = 0.4  # seconds before the recogniser's next word, in which it may have missed one
_NO_SOUND = 3.0  # with its next word further off than this, the recogniser had no sound


class Window(NamedTuple):
    """The words not yet fixed. TypistState v has positions starts[v] to starts[v + 1].

    The last voice is the recogniser.
    """

    starts: Integers
    trust: Reals  # by voice
    lags: Reals  # [voice, FRESH or RUNNING]: seconds from a word's end to its time below
    variances: Reals  # of those lags
    words: Integers  # by position: an index into the vocabulary
    times: Reals  # by position: of the first key, or of the heard word's end
    durations: Reals  # by position
    waited: Flags  # by position: the typist had caught up with the speaker
    beliefs: Reals  # by heard word: the recogniser's probability for it
    firmness: Reals  # by heard word
    usual_firmness: float
    heard_until: float
    support: Reals  # [heard word, word]: the recogniser's for that word in its place, from 0 to 1
    ids: Integers  # by word: in the language model
    guesses: Integers  # by word: those that it may be a slip for, then NO_WORD
    distances: Singles  # by two words: from 0 to 1


class Frontier(NamedTuple):
    """Where the search starts."""

    running: Flags  # by voice: it took part in the last word
    first: int  # the last two words, in the language model
    second: int
    time: float
    variance: float


class Steps(NamedTuple):
    """The best path, from the frontier on. A step with NO_WORD throws one voice's word away."""

    at: Integers  # [step, voice]: positions after it
    running: Flags
    words: Integers
    times: Reals
    variances: Reals


_NODE = np.dtype(
    [(name, np.int64) for name in ("key", "parent", "word", "first", "second")]
    + [(name, np.float64) for name in ("cost", "rank", "time", "variance")]
)


@compiled()
def _heeded(trust: float) -> float:
    return math.exp(min(trust - DISTRUST, 0.0))


@compiled()
def _prices(window: Window, model: WordCosts, costs: Costs) -> tuple[Reals, Reals]:
    """By position, the cost of standing for another word (letters aside), and for none."""
    replaced, thrown = np.empty(len(window.words)), np.empty(len(window.words))
    opposed = 0.0
    for voice in range(len(window.trust)):
        trust = costs.trust * window.trust[voice]
        heeded = _heeded(window.trust[voice])
        for place in range(window.starts[voice], window.starts[voice + 1]):
            rarity = word_cost(model, -1, -1, window.ids[window.words[place]])
            if voice == len(window.trust) - 1:
                heard = place - window.starts[voice]
                sure = costs.sure * window.beliefs[heard] + costs.firm * window.firmness[heard]
                replaced[place] = costs.misheard + costs.misheard_rarity * rarity + sure
                thrown[place] = costs.imagined + costs.imagined_rarity * rarity + sure
                # A rare name is doubted and unlikely, but leaving it out mends nothing.
                thrown[place] += costs.firm * window.usual_firmness
                # With no typist worth heeding, nobody speaks against it.
                thrown[place] += costs.spurious * (1 - opposed)
            else:
                opposed = max(opposed, heeded if costs.firm else 1.0)
                replaced[place] = costs.differ + costs.differ_rarity * rarity
                thrown[place] = costs.spurious + costs.spurious_rarity * rarity
            replaced[place] = max(replaced[place] + trust, 0.0)
            thrown[place] = max(thrown[place] + 2 * trust, 0.0) * heeded
    return replaced, thrown


@compiled()
def _costs_to_come(window: Window, model: WordCosts, costs: Costs, thrown: Reals) -> Reals:
    """By position, a guess at the cost of all words from there on, so that nodes compare fairly.

    Voices that have the same word at about the same time share its cost.
    """
    words, times, voices = window.words, window.times, len(window.trust)
    voice_of = np.repeat(np.arange(voices), np.diff(window.starts))
    to_come = np.zeros(len(words) + 1)
    for place in range(len(words) - 1, -1, -1):
        sharing = 1
        for other in range(len(words)):
            if words[other] == words[place] and voice_of[other] != voice_of[place]:
                sharing += abs(times[other] - times[place]) < _NEAR
        rarity = word_cost(model, -1, -1, window.ids[words[place]])
        to_come[place] = to_come[place + 1] + min(costs.language * rarity / sharing, thrown[place])
    return to_come


@compiled(nogil=True)
def search(window: Window, start: Frontier, model: WordCosts, costs: Costs, width: int) -> Steps:
    """Node n lies in beam n // width, which is the number of words that it has used up."""
    starts, lags, variances = window.starts, window.lags, window.variances
    words, times, durations, waited = window.words, window.times, window.durations, window.waited
    beliefs, support = window.beliefs, window.support
    ids, guesses, distances = window.ids, window.guesses, window.distances
    voices, ends = len(starts) - 1, starts[1:]
    machine = voices - 1
    replaced, thrown = _prices(window, model, costs)
    to_come = _costs_to_come(window, model, costs, thrown)
    nodes = np.zeros((len(words) + 1) * width + 1, _NODE)  # the last is room to draft a child in
    at, running = np.zeros((len(nodes), voices), np.int64), np.zeros((len(nodes), voices), np.bool_)
    sizes, worst = np.zeros(len(words) + 1, np.int64), np.full(len(words) + 1, np.inf)
    root, child = nodes[0], nodes[-1]
    root.first, root.second = start.first, start.second
    root.time, root.variance = start.time, start.variance
    at[0], running[0], sizes[0] = starts[:-1], start.running, 1
    # By voice, for the node in hand: when its next word was said, how sure that is, and its pull.
    said, variance, pull = np.zeros(voices), np.zeros(voices), np.zeros(voices)
    joining, abstaining = np.zeros(voices), np.zeros(voices)
    joins, led = np.zeros(voices, np.bool_), np.zeros(voices, np.bool_)
    doubts = np.zeros(_MOST_DOUBTS, np.int64)

    def earliness(voice: int, place: int, time: float, spread: float) -> float:
        """The cost of a word's having been typed too soon to have been said at `time`."""
        lead = max(time - times[place] + lags[voice, FRESH], 0.0)
        return float(costs.too_early * lead**2 / (spread + variances[voice, FRESH]))

    def offer(used: int) -> None:
        """Put the drafted child in its beam, if it deserves a place."""
        key, rank = child.first * len(model.unigrams) + child.second, child.cost
        for v in range(voices):
            key = (key + 2 * at[-1, v] + running[-1, v]) * _HASH_MULTIPLIER
            rank += to_come[at[-1, v]]
        for v in range(voices):
            for place in range(at[-1, v], ends[v]):  # Words that the clock has passed will cost.
                time = child.time + durations[place] / 2
                if rank >= worst[used] or time <= times[place] - lags[v, FRESH]:
                    break
                rank += min(earliness(v, place, time, child.variance), thrown[place])
        if rank >= worst[used]:
            return
        child.key, child.rank = key, rank
        low, high = used * width, used * width + sizes[used]
        slot = high if sizes[used] < width else low
        for other in range(low, high):
            if nodes[other].key == key:
                slot = other
                break
            if slot < high and nodes[other].rank > nodes[slot].rank:
                slot = other
        if slot == high:
            sizes[used] += 1
        elif nodes[slot].key != key:
            worst[used] = min(worst[used], nodes[slot].rank)
        if slot < high and nodes[slot].rank <= rank:
            return
        nodes[slot] = child
        for v in range(voices):
            at[slot, v], running[slot, v] = at[-1, v], running[-1, v]
        worst[used] = min(worst[used], rank + _MARGIN)

    def throw_away(n: int, voice: int) -> None:
        nodes[-1] = nodes[n]
        child.parent, child.word = n, NO_WORD
        child.cost += thrown[at[n, voice]]
        for v in range(voices):
            at[-1, v], running[-1, v] = at[n, v] + (v == voice), running[n, v]
        offer(n // width + 1)

    def time_next_word(n: int, v: int) -> None:
        place = at[n, v]
        mode = RUNNING if running[n, v] and not waited[place] else FRESH
        said[v], variance[v] = times[place] - lags[v, mode], variances[v, mode]
        pull[v] = 1 / variance[v] / (costs.running_doubt if mode == RUNNING else 1)

    def difference(v: int, place: int, word: int) -> float:
        letters = costs.misheard_letters if v == machine else costs.differ_letters
        cost = float(replaced[place] + letters * distances[word, words[place]])
        for guess in range(guesses.shape[1]):
            if v != machine and guesses[words[place], guess] == word:
                cost = min(cost, costs.slip)
        return cost

    def weigh_voices(n: int, leader: int, word: int, time: float, spread: float) -> int:
        """Price each voice's joining the leader's word and not. Returns how many are in doubt."""
        doubtful = 0
        for v in range(voices):
            place = at[n, v]
            joins[v], joining[v], abstaining[v] = v == leader, 0.0, 0.0
            heard = place - starts[machine]
            if v == machine and place == ends[v] and 0 <= window.heard_until - time < _NO_SOUND:
                abstaining[v] = costs.firm_gap * window.usual_firmness
            if place == ends[v]:
                continue
            if v != machine:
                joining[v] = 0.0 if running[n, v] else costs.start_run
            elif words[place] == word:
                joining[v] = costs.unsure * (1 - beliefs[heard])
            else:
                joining[v] = -costs.rival * support[heard, word]
            if words[place] != word:
                joining[v] += difference(v, place, word)
            if v == leader:
                continue
            error = (said[v] - time) ** 2 / (spread + variance[v])
            joining[v] += costs.apart * math.log1p(error)
            if v == machine:
                near = max(support[heard, word], support[max(heard - 1, 0), word])
                unheard = costs.unheard - costs.near_rival * near
                unheard += costs.firm_gap * window.usual_firmness
                room = (times[place] - durations[place] - nodes[n].time) / _ROOM
                unheard += costs.no_room * (1 - min(max(room, 0.0), 1.0))
                unheard += costs.sure_beside * min(beliefs[heard], beliefs[max(heard - 1, 0)])
                abstaining[v] = unheard if said[v] < time + _NO_SOUND else 0.0
            else:
                leaving = costs.leave_to_wait if waited[place] else costs.leave_run
                abstaining[v] = leaving if running[n, v] else costs.unconfirmed
            gain = abstaining[v] + costs.progress - joining[v]
            joins[v] = gain > 0
            led[v] |= joins[v] and words[place] == word
            if abs(gain) < _DOUBT and doubtful < _MOST_DOUBTS:
                doubts[doubtful] = v
                doubtful += 1
        return doubtful

    def write_word(n: int, leader: int, word: int) -> None:
        node = nodes[n]
        time = node.time + durations[at[n, leader]]
        spread, error = node.variance + costs.duration_variance, said[leader] - time
        cost = node.cost - costs.reward + earliness(leader, at[n, leader], time, spread)
        cost += costs.language * word_cost(model, node.first, node.second, ids[word])
        if costs.firm:  # A leader gives way only to those who are borne out.
            cost += costs.spurious * (1 - _heeded(window.trust[leader]))
        if error > 0:  # The speaker may have paused.
            surprise = error**2 / (spread + variance[leader])
            cost += costs.too_late * math.log1p(surprise)
            spread *= 1 + error**2 * pull[leader]
        share = spread / (spread + 1 / pull[leader])
        time, spread = time + share * error, spread * (1 - share)
        doubtful = weigh_voices(n, leader, word, time, spread)
        for variant in range(1 << doubtful):
            for bit in range(doubtful):  # A Gray code: each variant changes one voice's part.
                if variant % (2 << bit) == 1 << bit:
                    joins[doubts[bit]] ^= True
            child.cost, used, weighted, precision = cost, n // width, time / spread, 1 / spread
            for v in range(voices):
                at[-1, v], running[-1, v] = at[n, v] + joins[v], joins[v]
                child.cost += joining[v] if joins[v] else abstaining[v]
                used += joins[v]
                if joins[v] and v != leader:
                    weighted += said[v] * pull[v]
                    precision += pull[v]
            child.parent, child.word = n, word
            child.first, child.second = node.second, ids[word]
            child.time, child.variance = max(weighted / precision, node.time), 1 / precision
            offer(used)

    for beam in range(len(words)):
        for n in range(beam * width, beam * width + sizes[beam]):
            if nodes[n].rank > worst[beam]:
                continue
            earliest = np.inf
            for v in range(voices):
                led[v] = at[n, v] == ends[v]
                if not led[v]:
                    time_next_word(n, v)
                    earliest = min(earliest, said[v])
            for v in range(machine, -1, -1):
                if at[n, v] < ends[v] and (running[n, v] or said[v] <= earliest + _LOOK_AHEAD):
                    if said[v] <= max(earliest, nodes[n].time) + running[n, v] * _LOOK_AHEAD:
                        throw_away(n, v)
                    own = words[at[n, v]]
                    for guess in range(
                        0 if led[v] else -1, 0 if v == machine else guesses.shape[1]
                    ):
                        word = own if guess < 0 else guesses[own, guess]
                        if word != NO_WORD:
                            write_word(n, v, word)
    return _best_path(nodes, at, running, len(words) * width, sizes[-1])


@compiled()
def _best_path(nodes: NDArray[np.void], at: Integers, running: Flags, low: int, size: int) -> Steps:
    path = [low + int(nodes["cost"][low : low + size].argmin())]
    while path[-1]:
        path.append(nodes["parent"][path[-1]])
    steps = np.array(path[::-1])[1:]
    chosen = nodes[steps]
    return Steps(at[steps], running[steps], chosen["word"], chosen["time"], chosen["variance"])
