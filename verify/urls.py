from django.urls import include, path, re_path

from verify.api import views as api
from verify.views import actions, download, preview, run, submit, supplier, watchlists

of_run = [
    path("", run.run_page, name="run"),
    re_path(r"^rows/(?P<position>[0-9]{1,6})/$", run.row_page, name="row"),
    re_path(r"^export\.(?P<extension>csv|xlsx)$", download.export, name="export"),
    path("start/", preview.start, name="start"),
    path("cancel/", actions.cancel, name="cancel"),
    path("resume/", actions.resume, name="resume"),
    path("recheck/", actions.recheck, name="recheck"),
    path("delete/", actions.delete, name="delete_run"),
    path("watch/", watchlists.add_run, name="watch"),
]
of_watchlist = [
    path("", watchlists.detail, name="watchlist"),
    path("remove/", watchlists.remove, name="unwatch"),
    path("recheck/", watchlists.recheck, name="recheck_watchlist"),
    path("delete/", watchlists.delete, name="delete_watchlist"),
]
urlpatterns = [
    path("", submit.home, name="home"),
    path("estimate/", submit.estimate, name="estimate"),
    path("runs/<slug:key>/", include(of_run)),
    path("watchlists/", watchlists.index, name="watchlists"),
    path("watchlists/sample/", watchlists.try_sample, name="sample_watchlist"),
    path("watchlists/<int:pk>/", include(of_watchlist)),
    path("unsubscribe/<token>/", watchlists.unsubscribe, name="unsubscribe"),
    path("suppliers/<slug:gstin>/", supplier.supplier, name="supplier"),
    re_path(r"^api/v1/gstin/batch/?$", api.batch, name="api_batch"),
    path("api/v1/gstin/<gstin>", api.single, name="api_single"),
]
