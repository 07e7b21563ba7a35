from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from crowdscribe.apps.accounts import signing_in, views

change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("projects")
)

reset_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/reset_password.html",
    success_url=reverse_lazy("projects"),
    post_reset_login=True,
)

urlpatterns = [
    path("", views.projects, name="projects"),
    path("new-project/", views.new_project, name="new-project"),
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("password/", change_password, name="password"),
    path("password/forgot/", signing_in.forgot_password, name="forgot-password"),
    path("password/reset/<uidb64>/<token>/", reset_password, name="reset-password"),
    path("email/", views.email, name="email"),
    path("join/<token>/", views.join, name="join"),
    path("setup/<token>/", views.make_first_administrator, name="first-administrator"),
]

project_patterns = [
    path("audit/", views.audit_trail, name="audit"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/remove/", views.remove_member, name="remove-member"),
    path("invitations/<int:pk>/revoke/", views.revoke_invitation, name="revoke-invitation"),
]
