"""A refusal that comes with a sample that would do."""

from kernelviz.errors import KernelvizError


class UnsuitedData(KernelvizError):
    def __init__(self, why: str, sample: str) -> None:
        super().__init__(why)
        self.sample = sample
