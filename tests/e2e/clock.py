"""The clock of the product, set by a test."""

import time
from datetime import datetime

from product import BUILD, ENVIRONMENT
from senders import START, event


class Clock:
    """A running server follows it as long as it moves by less than 5 minutes in all."""

    def __init__(self, monkeypatch, folder, moment):
        self.link = folder / "clock"
        self.set(moment)
        for name, value in dict(LD_PRELOAD=BUILD / "tests/libshifted_clock.so",
                                CLOCK_SHIFT_LINK=self.link,
                                ASAN_OPTIONS="exitcode=99:verify_asan_link_order=0").items():
            monkeypatch.setitem(ENVIRONMENT, name, value)

    def set(self, moment):
        self.shift = 0
        self.advance(round(datetime.fromisoformat(moment).timestamp() - time.time()))

    def advance(self, seconds):
        self.shift += seconds
        self.link.with_suffix(".new").symlink_to(str(self.shift))
        self.link.with_suffix(".new").replace(self.link)

    @property
    def now(self):
        return int(time.time()) + self.shift

    def event(self, name, tokens, offset=0, **data):
        """A request whose time is so many seconds after the present."""
        return event(name, time=self.now + offset - START, prompt_tokens=tokens, **data)
