/* The guest's memory, in which each address is its own. Assembly includes this too. */
#ifndef TEST_AVX512_LAYOUT_H
#define TEST_AVX512_LAYOUT_H

#define PAGE_TABLES 0x1000 /* three pages, of which the last is the directory */
#define PAGE_DIRECTORY 0x3000
#define LARGE_PAGE 0x200000
#define STACK_TOP 0x90000
#define IMAGE_BASE 0x100000 /* as in guest.ld */
#define FENCED_BASE 0x7000000
#define CODE_SELECTOR 8

#endif
