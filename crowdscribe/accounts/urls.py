from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from crowdscribe.accounts import views

change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("projects")
)

urlpatterns = [
    path("", views.projects, name="projects"),
    path("new-project/", views.new_project, name="new-project"),
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("password/", change_password, name="password"),
    path("join/<token>/", views.join, name="join"),
    path("setup/<token>/", views.make_first_administrator, name="first-administrator"),
]

project_patterns = [
    path("people/", views.people, name="people"),
    path("people/<int:pk>/remove/", views.remove_member, name="remove-member"),
    path("invitations/<int:pk>/revoke/", views.revoke_invitation, name="revoke-invitation"),
]
