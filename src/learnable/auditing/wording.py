"""How an audit words an error, in Python. The command's wording builds on it."""

from learnable.config.study import FileSettings
from learnable.core.errors import Option, UserError, Wording

# A task names a study's setting in its errors. For each: what an audit's user gave instead, and what they can do.
_MORE_SCORES = ("scores", "Give more of them, or a shorter horizon.")
_OF_THE_STUDY = {
    "start, end": _MORE_SCORES,
    "label.k": _MORE_SCORES,
    "signals": _MORE_SCORES,
    "tickers": ("scores", "Give those of fewer tickers, or have them ranked."),
    "every": ("scores", "Give those of fewer dates."),
    "universe.members": ("members", ""),
}
_SETTINGS = {"scores": "score_settings", "prices": "price_settings", "members": "member_settings"}


class AuditWording(Wording):
    def setting(self, error: UserError) -> str:
        return _OF_THE_STUDY.get(error.setting, (error.setting.removeprefix("backtest."),))[0]

    def advice(self, error: UserError) -> str:
        if error.setting in _OF_THE_STUDY:
            return _OF_THE_STUDY[error.setting][1]
        return super().advice(error)

    def option(self, option: Option, error: UserError) -> str:
        if option.key in FileSettings.model_fields:
            return f"{_SETTINGS.get(error.setting, _SETTINGS['scores'])}={ {option.key: option.value}!r}"
        return f"{option.key}={option.value!r}"
