"""English forms that no stemmer joins. People ask "when did she buy it?" about "I bought it"."""

# Forms that are more often another word (left, rose, bit, ground) are not here.
_FORMS = """
become became, begin began begun, bend bent, bite bitten, bleed bled, blow blew blown, break broke broken, breed bred,
bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug,
draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, flee fled, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid, lead led, learn learnt,
lend lent, lose lost, make made, mean meant, meet met, overcome overcame, pay paid, rebuild rebuilt, ride rode ridden,
ring rang rung, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
show shown, sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, take took taken, teach taught,
tear tore torn, tell told, think thought, throw threw thrown, undergo underwent undergone, understand understood,
wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn, write wrote written,
child children, foot feet, goose geese, grandchild grandchildren, knife knives, man men, mouse mice, shelf shelves,
tooth teeth, wife wives, wolf wolves, woman women,
favorite favourite, color colour, neighbor neighbour, center centre, theater theatre, gray grey
"""

BASE_FORM = {form: group.split()[0] for group in _FORMS.split(",") for form in group.split()[1:]}
