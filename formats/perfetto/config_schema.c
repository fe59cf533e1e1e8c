/* Lists the field numbers, types and names of the common parts of TraceConfig, with one table for
 * each message. The names of an enum are one string, in the order of their values. */
#include "formats/perfetto/config_schema.h"

#include <stddef.h>

#define NUMBER(number, name) \
    { \
        number, SETTING_NUMBER, name, NULL, NULL \
    }
#define FLAG(number, name) \
    { \
        number, SETTING_FLAG, name, NULL, NULL \
    }
#define TEXT(number, name) \
    { \
        number, SETTING_TEXT, name, NULL, NULL \
    }
#define CHOICE(number, name, choices) \
    { \
        number, SETTING_CHOICE, name, choices, NULL \
    }
#define GROUP(number, name, members) \
    { \
        number, SETTING_GROUP, name, NULL, members \
    }

static const char counters[] =
    "UNKNOWN_COUNTER SW_CPU_CLOCK SW_PAGE_FAULTS SW_TASK_CLOCK SW_CONTEXT_SWITCHES "
    "SW_CPU_MIGRATIONS SW_PAGE_FAULTS_MIN SW_PAGE_FAULTS_MAJ SW_ALIGNMENT_FAULTS "
    "SW_EMULATION_FAULTS HW_CPU_CYCLES HW_INSTRUCTIONS HW_CACHE_REFERENCES HW_CACHE_MISSES "
    "HW_BRANCH_INSTRUCTIONS HW_BRANCH_MISSES HW_BUS_CYCLES HW_STALLED_CYCLES_FRONTEND "
    "HW_STALLED_CYCLES_BACKEND HW_REF_CPU_CYCLES SW_DUMMY";
static const char perf_clocks[] = "UNKNOWN_PERF_CLOCK PERF_CLOCK_REALTIME PERF_CLOCK_MONOTONIC "
                                  "PERF_CLOCK_MONOTONIC_RAW PERF_CLOCK_BOOTTIME";
static const char unwind_modes[] =
    "UNWIND_UNKNOWN UNWIND_SKIP UNWIND_DWARF UNWIND_FRAME_POINTER UNWIND_KERNEL_FRAME_POINTER";
static const char log_buffers[] =
    "LID_DEFAULT LID_RADIO LID_EVENTS LID_SYSTEM LID_CRASH LID_STATS LID_SECURITY LID_KERNEL";
static const char log_priorities[] = "PRIO_UNSPECIFIED PRIO_UNUSED PRIO_VERBOSE PRIO_DEBUG "
                                     "PRIO_INFO PRIO_WARN PRIO_ERROR PRIO_FATAL";
static const char fill_policies[] = "UNSPECIFIED RING_BUFFER DISCARD";
static const char compressions[] = "COMPRESSION_TYPE_UNSPECIFIED COMPRESSION_TYPE_DEFLATE";

static const struct setting tracepoint_settings[] = {
    TEXT(1, "name"),
    TEXT(2, "filter"),
    {0},
};

static const struct setting raw_event_settings[] = {
    NUMBER(1, "type"),    NUMBER(2, "config"), NUMBER(3, "config1"),
    NUMBER(4, "config2"), TEXT(5, "pmu_name"), {0},
};

const struct setting timebase_settings[] = {
    NUMBER(1, "period"),
    NUMBER(2, "frequency"),
    GROUP(3, "tracepoint", tracepoint_settings),
    CHOICE(4, "counter", counters),
    GROUP(5, "raw_event", raw_event_settings),
    NUMBER(6, "poll_period_ms"),
    TEXT(10, "name"),
    CHOICE(11, "timestamp_clock", perf_clocks),
    {0},
};

static const struct setting follower_settings[] = {
    CHOICE(1, "counter", counters),
    GROUP(2, "tracepoint", tracepoint_settings),
    GROUP(3, "raw_event", raw_event_settings),
    TEXT(4, "name"),
    {0},
};

static const struct setting scope_settings[] = {
    NUMBER(1, "target_pid"),
    TEXT(2, "target_cmdline"),
    NUMBER(3, "exclude_pid"),
    TEXT(4, "exclude_cmdline"),
    NUMBER(5, "additional_cmdline_count"),
    NUMBER(6, "process_shard_count"),
    {0},
};

static const struct setting callstack_settings[] = {
    GROUP(1, "scope", scope_settings),
    FLAG(2, "kernel_frames"),
    CHOICE(3, "user_frames", unwind_modes),
    {0},
};

const struct setting sampler_settings[] = {
    FLAG(1, "all_cpus"),
    NUMBER(2, "sampling_frequency"),
    NUMBER(3, "ring_buffer_pages"),
    NUMBER(4, "target_pid"),
    TEXT(5, "target_cmdline"),
    NUMBER(6, "exclude_pid"),
    TEXT(7, "exclude_cmdline"),
    NUMBER(8, "ring_buffer_read_period_ms"),
    NUMBER(9, "remote_descriptor_timeout_ms"),
    NUMBER(10, "unwind_state_clear_period_ms"),
    NUMBER(11, "additional_cmdline_count"),
    FLAG(12, "kernel_frames"),
    NUMBER(13, "max_daemon_memory_kb"),
    GROUP(15, "timebase", timebase_settings),
    GROUP(16, "callstack_sampling", callstack_settings),
    NUMBER(17, "max_enqueued_footprint_kb"),
    TEXT(18, "target_installed_by"),
    GROUP(19, "followers", follower_settings),
    NUMBER(20, "target_cpu"),
    FLAG(21, "ignore_open_failure"),
    TEXT(22, "cpuid"),
    {0},
};

static const struct setting compact_sched_settings[] = {
    FLAG(1, "enabled"),
    {0},
};

static const struct setting ftrace_settings[] = {
    TEXT(1, "ftrace_events"),
    TEXT(2, "atrace_categories"),
    TEXT(3, "atrace_apps"),
    NUMBER(10, "buffer_size_kb"),
    NUMBER(11, "drain_period_ms"),
    GROUP(12, "compact_sched", compact_sched_settings),
    FLAG(13, "symbolize_ksyms"),
    FLAG(15, "throttle_rss_stat"),
    FLAG(16, "disable_generic_events"),
    TEXT(18, "syscall_events"),
    FLAG(23, "preserve_ftrace_buffer"),
    FLAG(24, "use_monotonic_raw_clock"),
    TEXT(25, "instance_name"),
    FLAG(27, "buffer_size_lower_bound"),
    TEXT(28, "atrace_categories_prefer_sdk"),
    NUMBER(29, "drain_buffer_percent"),
    {0},
};

static const struct setting process_stats_settings[] = {
    FLAG(2, "scan_all_processes_on_start"), FLAG(3, "record_thread_names"),
    NUMBER(4, "proc_stats_poll_ms"),        NUMBER(6, "proc_stats_cache_ttl_ms"),
    FLAG(10, "scan_smaps_rollup"),          FLAG(11, "record_process_age"),
    FLAG(12, "record_process_runtime"),     {0},
};

static const struct setting sys_stats_settings[] = {
    NUMBER(1, "meminfo_period_ms"),
    NUMBER(3, "vmstat_period_ms"),
    NUMBER(5, "stat_period_ms"),
    CHOICE(6, "stat_counters",
           "STAT_UNSPECIFIED STAT_CPU_TIMES STAT_IRQ_COUNTS STAT_SOFTIRQ_COUNTS STAT_FORK_COUNT"),
    NUMBER(7, "devfreq_period_ms"),
    NUMBER(8, "cpufreq_period_ms"),
    NUMBER(11, "psi_period_ms"),
    NUMBER(12, "thermal_period_ms"),
    {0},
};

static const struct setting log_settings[] = {
    CHOICE(1, "log_ids", log_buffers),
    CHOICE(3, "min_prio", log_priorities),
    TEXT(4, "filter_tags"),
    {0},
};

static const struct setting packages_settings[] = {
    TEXT(1, "package_name_filter"),
    {0},
};

static const struct setting track_event_settings[] = {
    TEXT(1, "disabled_categories"),
    TEXT(2, "enabled_categories"),
    TEXT(3, "disabled_tags"),
    TEXT(4, "enabled_tags"),
    FLAG(5, "disable_incremental_timestamps"),
    NUMBER(6, "timestamp_unit_multiplier"),
    FLAG(7, "filter_debug_annotations"),
    FLAG(8, "enable_thread_time_sampling"),
    FLAG(9, "filter_dynamic_event_names"),
    {0},
};

static const struct setting source_config_settings[] = {
    TEXT(1, "name"),
    NUMBER(2, "target_buffer"),
    TEXT(11, "target_buffer_name"),
    GROUP(100, "ftrace_config", ftrace_settings),
    GROUP(103, "process_stats_config", process_stats_settings),
    GROUP(104, "sys_stats_config", sys_stats_settings),
    GROUP(107, "android_log_config", log_settings),
    GROUP(109, "packages_list_config", packages_settings),
    GROUP(111, "perf_event_config", sampler_settings),
    GROUP(113, "track_event_config", track_event_settings),
    {0},
};

static const struct setting source_settings[] = {
    GROUP(1, "config", source_config_settings),
    TEXT(2, "producer_name_filter"),
    TEXT(3, "producer_name_regex_filter"),
    {0},
};

const struct setting buffer_settings[] = {
    NUMBER(1, "size_kb"),
    CHOICE(4, "fill_policy", fill_policies),
    FLAG(5, "transfer_on_clone"),
    FLAG(6, "clear_before_clone"),
    TEXT(7, "name"),
    {0},
};

const struct setting state_settings[] = {
    NUMBER(1, "clear_period_ms"),
    {0},
};

const struct setting trace_settings[] = {
    GROUP(1, "buffers", buffer_settings),
    GROUP(2, "data_sources", source_settings),
    NUMBER(3, "duration_ms"),
    FLAG(4, "enable_extra_guardrails"),
    FLAG(8, "write_into_file"),
    NUMBER(9, "file_write_period_ms"),
    NUMBER(10, "max_file_size_bytes"),
    NUMBER(13, "flush_period_ms"),
    NUMBER(14, "flush_timeout_ms"),
    FLAG(16, "notify_traceur"),
    FLAG(19, "allow_user_build_tracing"),
    GROUP(21, "incremental_state_config", state_settings),
    TEXT(22, "unique_session_name"),
    NUMBER(23, "data_source_stop_timeout_ms"),
    CHOICE(24, "compression_type", compressions),
    TEXT(29, "output_path"),
    NUMBER(30, "bugreport_score"),
    FLAG(36, "prefer_suspend_clock_for_duration"),
    {0},
};
