# Verdicts, measures and budgets, for diff and check. Start with verdict.h.
# May include: base model arch symbols import transform android testrun load aggregate views

libreport_la_SOURCES += \
	src/compare/app_measures.c \
	src/compare/app_measures.h \
	src/compare/app_record.c \
	src/compare/app_record.h \
	src/compare/app_rule.c \
	src/compare/benchmark_name.c \
	src/compare/benchmark_name.h \
	src/compare/budgets.c \
	src/compare/budgets.h \
	src/compare/check.c \
	src/compare/check.h \
	src/compare/comparison.c \
	src/compare/comparison.h \
	src/compare/contention.c \
	src/compare/contention.h \
	src/compare/diff.c \
	src/compare/diff.h \
	src/compare/findings.c \
	src/compare/findings.h \
	src/compare/growth_rule.c \
	src/compare/initial_budgets.c \
	src/compare/initial_budgets.h \
	src/compare/losses.c \
	src/compare/losses.h \
	src/compare/measure_changes.c \
	src/compare/measure_changes.h \
	src/compare/measures.c \
	src/compare/measures.h \
	src/compare/programs.c \
	src/compare/programs.h \
	src/compare/quality_rule.c \
	src/compare/rules.c \
	src/compare/rules.h \
	src/compare/run_group.c \
	src/compare/run_group.h \
	src/compare/run_overlay.c \
	src/compare/run_overlay.h \
	src/compare/runs.c \
	src/compare/runs.h \
	src/compare/unfinished.c \
	src/compare/unfinished.h \
	src/compare/verdict.c \
	src/compare/verdict.h \
	src/compare/worst_path.c \
	src/compare/worst_path.h
