from django.http import HttpResponseBase
from django.shortcuts import redirect

from crowdscribe.accounts.access import READERS, ProjectRequest, project_view
from crowdscribe.accounts.pages import download, showing_refusal
from crowdscribe.exchange.exporting import export, zipped


@project_view(READERS)
def download_export(request: ProjectRequest, content: str, file_format: str) -> HttpResponseBase:
    project = request.project
    with showing_refusal(request):
        files = export(project, file_format, content, request.GET.get("recording"))
        if len(files) == 1:
            return download(files[0].chunks, files[0].name)
        return download(zipped(files), f"{project.slug}-{file_format}.zip")
    return redirect("clips", project.slug)
