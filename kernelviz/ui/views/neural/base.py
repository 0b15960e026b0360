"""What the Neural views share: their offers."""

from functools import partial
from typing import Any

from kernelviz.data.samples import SAMPLES
from kernelviz.engine.lessons import heads
from kernelviz.methods import transformer
from kernelviz.methods.theory.suiting import UnsuitedData
from kernelviz.ui.views.matrix_view import MatrixView
from kernelviz.ui.widgets.notice import Offer


class NeuralView(MatrixView):
    """Nothing is downloaded, and no sample is opened, until an offer is taken."""

    @property
    def main_window(self) -> Any:
        return self.window()

    def offer_for(self, error: Exception) -> Offer | None:
        if isinstance(error, UnsuitedData):
            title = SAMPLES[error.sample].title
            return f"Open {title}", lambda: self.main_window.files.open_sample(error.sample)
        model = self.session.document.option(heads.MODEL)
        if not isinstance(error, transformer.NotDownloaded) or model != transformer.DEFAULT_MODEL:
            return super().offer_for(error)
        megabytes, work = transformer.download_size() / 1e6, partial(transformer.download, model)
        return (
            f"Download it ({megabytes:,.0f} MB, from huggingface.co)",
            lambda: self.session.tasks.run("The model", work, lambda _: None, is_long=True),
        )
