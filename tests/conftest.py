from dataclasses import replace

import pytest

from workflowsedu.model.facts import FACTS


@pytest.fixture
def connectors_do_not_retry(monkeypatch):
    monkeypatch.setitem(FACTS, "connector_retries", replace(FACTS["connector_retries"], value=0))
