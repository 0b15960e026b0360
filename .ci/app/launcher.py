"""What the stand-alone application runs."""

import sys

from kernelviz.cli import main
from kernelviz.data.reading.source import isolation

if sys.argv[1:] == [isolation.FROZEN_FLAG]:
    isolation.answer_request()
else:
    sys.exit(main())
