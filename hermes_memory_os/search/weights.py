"""The constants of the ranking. They were tuned on half of the scopes of ``benchmarks/quality.py``."""


class Weights:
    K1 = 1.2
    B = 0.45  # a longer turn is more often the one that tells something, so length costs less than is usual
    COVERAGE = 0.15  # the exponent of the share of the query that a record covers

    # The share of a neighbour's words that a turn holds. An answer often has none of its question's words.
    PREVIOUS = 0.3
    PREVIOUS_ASKS = 0.25  # added to that
    FOLLOWING = 0.3
    SECOND_PREVIOUS = 0.3
    SECOND_FOLLOWING = 0.1
    SELF_CONTAINED = 28  # beyond this many terms, a turn needs ever less of its neighbours
    MONOLOGUE = 0.5  # a factor for a turn that answers nobody and that nobody answers
    SESSION = 0.3

    PERIOD = 1.7  # of the days that a query names, as a multiple of a word that is equally rare
    TOLD_LATER = 0.5  # of the week after them

    SPEAKER = 0.7
    PERSONAL = 0.2
    DATED = 0.1
    DATED_WHEN_ASKED = 0.5
    NAMES = 0.1
    NAMES_WHEN_ASKED = 0.2
    OPENS_SESSION = 0.1
    ENDS_ASKING = -0.1
    REPLY = -0.2  # not tuned, since the data has no replies: what a person said outranks its echo

    MEANING = 0.45  # of the closest record, beside 1 for the best by words
    MEANING_AROUND = 1.0
    UNSEEN = 0.5  # the exponent of the share of the query's terms that the store has at all
    CLEAR_MARGIN = 0.15  # a margin over the usual closeness that is smaller than this is not scaled up
    IMAGINED_VECTORS = 5
