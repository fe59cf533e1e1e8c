/* SPDX-License-Identifier: MIT
 * The few functions of QEMU's plugin interface that this plugin calls. No distribution packages
 * their header. They have the same shape in both generations of the interface. */
#ifndef RECORD_PLUGIN_QEMU_API_H
#define RECORD_PLUGIN_QEMU_API_H

#include <stddef.h>
#include <stdint.h>

struct qemu_block;
struct qemu_instruction;

/* The first members of what QEMU says about itself. */
struct qemu_info {
    const char *architecture;
    int oldest_version, version; /* of the interface */
};

enum { QEMU_USES_NO_REGISTERS = 0 };

typedef void qemu_translation_callback(uint64_t plugin, struct qemu_block *block);
typedef void qemu_execution_callback(unsigned cpu, void *context);
typedef void qemu_call_callback(uint64_t plugin, unsigned cpu, int64_t number, uint64_t, uint64_t,
                                uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef void qemu_return_callback(uint64_t plugin, unsigned cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_translation_callback *callback);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_call_callback *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_return_callback *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block,
                                          qemu_execution_callback *callback, int registers,
                                          void *context);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction,
                                            qemu_execution_callback *callback, int registers,
                                            void *context);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);

/* What QEMU looks for in a plugin. */
__attribute__((visibility("default"))) extern const int qemu_plugin_version;
__attribute__((visibility("default"))) int
qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

#endif
