from django.urls import path

from crowdscribe.apps.review import correction_views, crowd_views, queue_views
from crowdscribe.apps.review.pay import views as pay_views

project_patterns = [
    path("review/", queue_views.review, name="review"),
    path("reports/", queue_views.reports, name="reports"),
    path("reports/<int:pk>/", queue_views.settle, name="settle-reports"),
    path("pay/", pay_views.pay, name="pay"),
    path("pay/<int:pk>/", pay_views.download_payout, name="download-payout"),
    path("pay/<int:pk>/prolific/", pay_views.price_bonuses, name="price-bonuses"),
    path("pay/payments/<int:pk>/", pay_views.bonus_payment, name="bonus-payment"),
    path("earnings/", pay_views.earnings, name="earnings"),
    path("earnings/<int:pk>/appeal/", pay_views.appeal, name="appeal"),
    path("correct/", correction_views.start, name="correct"),
    path("correct/<int:pk>/", correction_views.correct, name="correct-clip"),
    path("statistics/", crowd_views.crowd_statistics, name="statistics"),
    path("transcribers/<int:pk>/", crowd_views.transcriber, name="transcriber"),
    path("transcribers/<int:pk>/block/", crowd_views.block, name="block"),
    path("transcribers/<int:pk>/bonus/", crowd_views.bonus, name="bonus"),
]
