"""Does how people live, or take their steak, tell which lottery they would choose?"""

import pandas as pd

import bayesnets as bn
from experiments.study import Study, study

SUBSETS = (["gamble"], ["drink", "cheat"], ["steak", "gender", "age"])


def run(out: Study) -> None:
    survey = bn.datasets.steak()
    fields = survey.columns.drop("result")
    out.say("Lottery A pays $100 half of the time. Lottery B pays $20 nine times in ten.")

    out.part("1. The choice, by field")
    out.show("The choices", survey["result"].value_counts(sort=False))
    gains = out.show("What each field tells, in bits", bn.information_gain(survey, "result"))
    for field in dict.fromkeys([gains.index[0], "cook", "gamble"]):
        bn.plot_counts(survey, "result", field, out.figure(f"by_{field}.png"))

    out.part("2. Each field given the choice")
    star = bn.fit(survey, bn.naive("result"), prior=bn.NoPrior())
    tables = pd.concat({field: star.cpt(field).T for field in fields})
    out.show("Pr(answer | result), among those who answered", tables)

    out.part("3. One respondent, with blanks")
    models = out.star_and_joint("steak", survey, {"result": "lottery a"}, "gamble", "gender")
    respondent = survey[survey.isna().sum(axis=1) == 3].iloc[:1]
    out.show("The answers", respondent.iloc[0].astype(object).fillna("(blank)").rename("answer"))
    out.show("The prediction", models["naive"].predict_proba(respondent))
    out.show("Why", models["naive"].explain(respondent))

    out.part("4. Does any of it beat guessing?")
    rivals = {"all fields": bn.naive("result"), "full joint": bn.full_joint("result")}
    rivals |= {" + ".join(subset): bn.naive("result", subset) for subset in SUBSETS}
    held_out = bn.evaluate(rivals, survey, holdout=0.1, repeats=100)
    out.show("Repeated 90/10 hold-out", held_out.brief)
    held_out.plot(out.figure("scores.png"))
    search = bn.select_features(survey, "result", max_features=3, holdout=0.1, repeats=30)
    out.show("The best small subset, searched for within each split", search)
    out.say(f"Always naming the commoner lottery gets {held_out.scores.accuracy['majority']:.1%}.")
    for name, result in (dict.fromkeys(rivals, held_out) | {"selected": search.evaluation}).items():
        right, low, high = (x.accuracy[name] for x in (result.scores, result.lower, result.upper))
        doubt = "" if result.beats.accuracy[name] else "not "
        out.say(
            f"{name} is right {right:.1%} of the time ({low:.1%} to {high:.1%}), which is "
            f"{doubt}clearly more often than both ways of guessing."
        )
        if others := [metric for metric, won in result.beats.loc[name].items() if won]:
            out.say(f"It is clearly ahead of them in {' and '.join(others).replace('_', ' ')}.")


if __name__ == "__main__":
    with study("steak", __doc__) as out:
        run(out)
