"""What an epoch offers the archive. With many islands, most finds lose to another's and are never unpacked."""

from collections.abc import Mapping

import moocore
import numpy as np

from fuzzycore.tasks.task import Members
from islands.search.archive import Archive
from islands.search.messages import scores_of, unpack


def contenders(found: Mapping[int, bytes]) -> Archive:
    """The non-dominated among all the packed finds, which are given by island."""
    scores = [scores_of(packed) for packed in found.values()]
    sizes, pool = [len(each) for each in scores], np.concatenate(scores)
    best = moocore.is_nondominated(pool) if len(pool) else np.zeros(0, bool)
    parts = zip(found.values(), np.split(best, np.cumsum(sizes)[:-1]), strict=True)
    # The first is always unpacked, so that even no members have a shape.
    kept = [unpack(packed)[0].take(own) for at, (packed, own) in enumerate(parts) if not at or own.any()]
    return Archive(Members.join(kept), np.repeat(list(found), sizes)[best])
