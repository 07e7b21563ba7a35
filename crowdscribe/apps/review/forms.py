import secrets
from decimal import Decimal

from django import forms

from crowdscribe.apps.review.decisions import DECISIONS
from crowdscribe.apps.review.models import Appeal, Payout
from crowdscribe.apps.review.pay.ledger import MAX_BONUS


class IdsField(forms.TypedMultipleChoiceField):
    """Any ids: the view keeps those that are the project's."""

    def __init__(self) -> None:
        super().__init__(coerce=int, required=False)

    def valid_value(self, value: str) -> bool:
        return value.isascii() and value.isdecimal() and len(value) < 19


class DecisionForm(forms.Form):
    answers = IdsField()
    reason = forms.CharField(required=False)
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])


class BonusForm(forms.Form):
    amount = forms.DecimalField(
        label="Amount", min_value=Decimal("0.01"), max_value=MAX_BONUS, decimal_places=2
    )
    reason = forms.CharField(max_length=500)
    # The same form sent twice gives one bonus.
    key = forms.CharField(max_length=64, widget=forms.HiddenInput, initial=secrets.token_hex)


class PayoutForm(forms.Form):
    form = forms.ChoiceField(label="Whom to list", choices=Payout.Form.choices)


class AppealForm(forms.ModelForm[Appeal]):
    class Meta:
        model = Appeal
        fields = ["text"]


class PaymentForm(forms.Form):
    agreed = forms.IntegerField(required=False)
    checked = forms.BooleanField(required=False)
    word = forms.ChoiceField(
        choices=[(word, word) for word in ("paid", "unpaid", "cancel")], required=False
    )
