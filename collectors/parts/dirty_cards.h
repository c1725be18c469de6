// Finds the cells behind the cards that a card barrier has made dirty.
#pragma once

#include "collectors/parts/spaces.h"

// Before a scavenge: cleans every card of the old and pinned spaces, and puts the small cells that
// it covers on `stack`. Of large ones it remembers the chunks. Returns how many it put there.
size_t take_dirty_cards(Spaces *spaces, WorkStack *stack);
