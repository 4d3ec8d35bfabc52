"""Checks the history that tests/cluster/crowd.c records. Each fault found is a sentence."""

from collections import defaultdict


def check(text):
    lines = defaultdict(list)
    for kind, *fields in map(str.split, text.splitlines()):
        lines[kind].append(fields)
    faults = [f"person {who} had edit {number} refused" for who, number in lines["refused"]]

    # The store has each person's edits once and in order: none lost, none doubled.
    made, places = defaultdict(list), defaultdict(list)
    for who, _, time, fingerprint in lines["made"]:
        made[who].append((fingerprint, float(time)))
    for place, (person, _) in enumerate(lines["deed"]):
        places[person].append(place)
    spans = {}
    for who, person, forgotten in lines["person"]:
        if forgotten != "0":
            faults.append(f"a node had forgotten {forgotten} edits that person {who} was told were saved")
        own = places.pop(person, [])
        if [lines["deed"][place][1] for place in own] != [fingerprint for fingerprint, _ in made[who]]:
            faults.append(f"the store has {len(own)} edits of person {who}, not the {len(made[who])} made")
            continue
        saves = [(int(number), float(time)) for saver, number, time in lines["saved"] if saver == who]
        for (before, _), (number, time) in zip([(0, 0), *saves], saves):
            spans.update({own[i]: (made[who][i][1], time) for i in range(before, number)})
    faults += [f"the store has edits of {person}, who made none" for person in places]
    if not faults and not 0 < len(spans) == len(lines["deed"]):
        faults.append("some edits were never acknowledged")

    # An edit comes after all that had been acknowledged, to anyone, when it was made.
    last_made = 0
    for place, (made_at, saved_at) in sorted(spans.items()):
        if saved_at < last_made:
            faults.append(f"edit {place + 1} is behind one that was made after it was acknowledged")
        last_made = max(last_made, made_at)

    views = dict(lines["view"])
    if len(set(views.values())) != 1 or len(views) != len(lines["person"]) + 2:
        faults.append(f"not everyone has the same world: {views}")
    return faults
