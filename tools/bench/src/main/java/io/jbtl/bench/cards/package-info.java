/** What {@code scripts/check-cards} runs on two machines. Start with {@link io.jbtl.bench.cards.CardsCheck}. */
package io.jbtl.bench.cards;
