import time

import pytest

from fuzzycore import InputError
from islands.service.runs import lock
from islands.service.runs.storage import Store


def test_a_lease_is_renewed_only_when_another_process_asks(monkeypatch, tmp_path):
    monkeypatch.setattr(lock, "_POLL_SECONDS", 0.01)
    store = Store(f"memory://{tmp_path.name}")
    with lock.locked(store):
        lease = store.read(".lock/00000000")
        time.sleep(0.1)
        assert store.read(".lock/00000000") == lease
        with pytest.raises(InputError, match="Another process is writing"), lock.locked(store):
            pass
        renewed = store.read(".lock/00000000")
        time.sleep(0.1)
        assert lease != renewed == store.read(".lock/00000000")
    store.write({".lock/00000000": renewed})  # as a holder that was killed leaves it
    monkeypatch.setattr(lock, "_SILENT_SECONDS", 0.05)
    with lock.locked(store) as check:
        check()
        assert store.names() == [".lock/00000001"]
