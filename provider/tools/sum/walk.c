#define _DEFAULT_SOURCE

#include "walk.h"

#include "name.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <fts.h> /* which on some systems needs the last two */

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *open_tree(const char *root)
{
    /* Versions of fts differ over more than one slash at the end. */
    size_t size = name_trimmed_size(root);
    size += root[size] == '/';
    char *roots[] = {memcpy(resize(NULL, size + 1, 1), root, size), NULL};
    roots[0][size] = '\0';
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, by_name);
    free(roots[0]);
    return tree;
}

void walk(const char *root, const excludes *left_out, walk_visitor *visit, void *context)
{
    FTS *tree = open_tree(root);
    if (tree == NULL) {
        visit(context, root, true, errno);
        return;
    }
    for (FTSENT *found = NULL; errno = 0, (found = fts_read(tree)) != NULL;) {
        int info = found->fts_info;
        bool is_root = found->fts_level == FTS_ROOTLEVEL;
        bool is_folder = info == FTS_D || info == FTS_DC;
        if (info == FTS_DP) {
            continue;
        }
        if (info == FTS_DNR || info == FTS_ERR || (is_root && !is_folder)) {
            visit(context, found->fts_path, true, found->fts_errno ? found->fts_errno : ENOTDIR);
        } else if (!is_root && excludes_match(left_out, found->fts_path, is_folder)) {
            fts_set(tree, found, FTS_SKIP);
        } else if (!is_root) {
            visit(context, found->fts_path, is_folder, info == FTS_DC ? ELOOP : 0);
        }
        /* Else fts infers the count of subfolders from this, which some file systems get wrong. */
        found->fts_nlink = 1;
    }
    if (errno != 0) {
        visit(context, root, true, errno);
    }
    fts_close(tree);
}
