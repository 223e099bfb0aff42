"""Words that put an end to something, or keep it going, without any "not"."""

from forebear.govern.conflicts.lexicon import root, roots, words

# After one of these, whatever still speaks of the thing as current is out of date.
ENDED = roots(
    "cancel abandon scrap shelve axe ditch drop withdraw withdrew withdrawn withdrawal resign resignation retire"
    " disband dissolve discontinue terminate revoke rescind lapse cease decline reject veto deny refuse former ex lose"
    " lost sold left off dismiss fire sack evict demolish uninstall unsubscribe decommission deprecate skip delete"
    " postpone defer scratch forgo dead die divorce separate eliminate abolish repeal lift waive sunset depart gone"
    " churn expel disqualify unenrol unenroll quash annul void forfeit surrender oust close shut expire end graduate"
    " against rid stolen bar outlaw"
)
# These say how a thing is for now, and clash only with a word for its going on.
HALTED = roots(
    "frozen freeze broken break suspend pause halt stall block offline down unavailable unreachable faulty dormant"
    " idle inactive invalid expired fail leak outage vacant empty away absent missing quarantine ground locked sick"
    " ill injured sore unemployed jobless unwell crash stuck disconnect unplug mothball"
)
GOING = roots(
    "active valid work run running operate operational function open reopen resume restore restart reinstate recover"
    " repair fix online available usable healthy green pass live occupy back return clear release unblock use continue"
    " proceed succeed heal cure production serve up connect employ"
)
WAITING = roots(
    "pending wait await waitlist review consider undecided draft provisional tentative unconfirmed unsigned unpaid"
    " overdue outstanding owe look search seek apply sale construction underway ongoing progress planned unfinished"
    " unresolved blocked negotiate vacant transit beta queue develop prepare recruit pregnant backlog trial probation"
)
REACHED = roots(
    "heal recover cure patch repair elect appoint grant approve accept confirm publish sign pay settle complete"
    " finish done resolve fix merge ship release launch deliver arrive receive find found fill hire sold clear pass"
    " win won issue award secure obtain start birth reject decline deny refuse cancel close finalise finalize"
)
# They add nothing to what is upheld, whichever side they are on.
UPHOLDING = roots(
    "keep stay stick continue proceed ahead decide decision choose chose chosen opt vote agree plan idea let ask"
    " prefer like happy willing welcome can able good regularly whole entire indefinitely permanently officially back"
    " finally new current got went bring give offer take get put issue wear eat drink include"
)
# A statement that allows for exceptions does not clash with one.
AS_A_RULE = words("usually normally generally typically mostly most often ordinarily exception")

_OPPOSITES = """
start/end open/shut raise/hold raise/freeze cut/keep lock/open keep/discard keep/sell join/leave enable/block
allow/block manual/machine manual/automatic music/silence noise/silence pooled/individual shared/separate
shared/private solo/group junior/senior beginner/advanced beginner/fluent novice/expert cash/credit sweet/savoury
black/milk rare/common surplus/deficit profitable/loss ahead/behind over/under better/worse more/less guilty/innocent
urban/rural city/countryside plain/fancy simple/complex minimal/elaborate tight/loose wide/narrow deep/shallow
bright/dim fresh/frozen natural/synthetic open/close full/empty early/late cheap/expensive quiet/loud quiet/noisy
wet/dry clean/dirty alive/dead win/lose pass/fail hire/fire rent/own rent/buy free/paid fixed/variable raise/cut
raise/lower increase/decrease increase/reduce expand/shrink grow/shrink rise/fall profit/loss add/remove show/hide
visible/hidden big/small large/small fast/slow strict/lenient strong/weak thick/thin heavy/light hard/soft firm/soft
safe/dangerous vacant/occupied present/absent internal/external inside/outside local/remote above/below top/bottom
front/back left/right new/used stateful/stateless static/dynamic raw/cooked spicy/mild still/sparkling paper/digital
paper/electronic cash/card spicy/bland best/worst rich/poor together/separately named/anonymous upfront/arrears
"""
OPPOSITES = frozenset(frozenset(map(root, pair.split("/"))) for pair in _OPPOSITES.split())

_MEAT = "meat steak beef pork chicken lamb bacon ham sausage burger fish seafood salmon"
ABSTAINS_FROM = {
    root("vegetarian"): roots(_MEAT),
    root("vegan"): roots(f"{_MEAT} cheese egg dairy"),
    root("teetotal"): roots("alcohol beer wine whisky cocktail"),
}
