import re
from pathlib import PurePath
from tempfile import TemporaryFile

from django.http import FileResponse, Http404, HttpRequest
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from verify.export.paper import write_paper
from verify.export.table import write_csv
from verify.models import Run
from verify.views.access import own_run

FORMATS = {
    "csv": (write_csv, "text/csv; charset=utf-8"),
    "xlsx": (write_paper, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


@require_safe
@never_cache
def export(request: HttpRequest, key: str, extension: str) -> FileResponse:
    run = own_run(request, key)
    if run.state == Run.State.DRAFT:
        raise Http404
    write, content_type = FORMATS[extension]
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    write(run, file)
    file.seek(0)
    title = PurePath(run.title).stem if re.search(r"\.\w{3,4}$", run.title) else run.title
    title = re.sub(r'[\s\\/:*?"<>|;%\u202a-\u202e]+', " ", title).strip()[:80]
    name = f"GST check {timezone.localdate(run.created_at)} {title}.{extension}"
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
