/** The checks of the provider kit, one class for each chapter of rules. Start at {@link io.jbtl.tck.rules.MessageRules}. */
package io.jbtl.tck.rules;
