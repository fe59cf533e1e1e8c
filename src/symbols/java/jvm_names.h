/* Java methods as the JVM's profilers spell them, where nothing but the name tells the language. */
#ifndef SYMBOLS_JAVA_JVM_NAMES_H
#define SYMBOLS_JAVA_JVM_NAMES_H

#include "base/text.h"

/* If `name` is a Java method, appends it as "com.example.Cart.add" and returns true. It may be
 * spelled "com/example/Cart.add", "com/example/Cart:::add" or "Lcom/example/Cart;::add". Its class
 * must start with a capital, unless the rest can only be Java, or the code `is_managed`: known to
 * be run by a virtual machine. */
bool respell_jvm_name(struct span name, bool is_managed, struct text *out);

#endif
