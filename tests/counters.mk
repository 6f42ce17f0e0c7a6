# Hardware counters, on the PMU of an emulated aarch64 machine.
.PHONY: check-counters

check-counters:
	contrib/packages.sh install aarch64
	tests/aarch64/counters.sh $(BUILD)/counters
	$(PYTEST) tests/whole/counters.py
