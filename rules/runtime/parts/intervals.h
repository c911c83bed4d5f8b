/*===-- Interval trees ----------------------------------------------------===*/

ROWMAP_FN void rowmap_list_add(rowmap_list *list, rowmap_node *node) {
  ROWMAP_APPEND(rowmap_node *, list->items, list->count, node);
}

ROWMAP_FN void rowmap_list_free(rowmap_list list) {
  rowmap_free((void *)list.items);
}

/* The interval trees are treaps. A hash of a node's address is its priority. */

ROWMAP_FN unsigned rowmap_priority(const rowmap_node *node) {
  unsigned hash = (unsigned)((size_t)node >> 4) * 2654435761u;
  return (hash ^ hash >> 15) * 2654435761u;
}

ROWMAP_FN int rowmap_precedes(const rowmap_node *a, const rowmap_node *b) {
  return a->begin != b->begin ? a->begin < b->begin : (size_t)a < (size_t)b;
}

ROWMAP_FN rowmap_node *rowmap_tree(rowmap_node *left, rowmap_node *root,
                                   rowmap_node *right) {
  root->left = left;
  root->right = right;
  root->subtree_end =
      rowmap_max(root->end, rowmap_max(left ? left->subtree_end : 0,
                                       right ? right->subtree_end : 0));
  return root;
}

ROWMAP_FN rowmap_node *rowmap_join(rowmap_node *low, rowmap_node *high) {
  if (!low || !high)
    return low ? low : high;
  if (rowmap_priority(low) > rowmap_priority(high))
    return rowmap_tree(low->left, low, rowmap_join(low->right, high));
  return rowmap_tree(rowmap_join(low, high->left), high, high->right);
}

ROWMAP_FN rowmap_node *rowmap_insert(rowmap_node *root, rowmap_node *node) {
  rowmap_node *low, *high;
  if (!root)
    return rowmap_tree(NULL, node, NULL);
  low = root->left;
  high = root->right;
  if (rowmap_precedes(node, root))
    return rowmap_join(rowmap_insert(low, node), rowmap_tree(NULL, root, high));
  return rowmap_join(rowmap_tree(low, root, NULL), rowmap_insert(high, node));
}

ROWMAP_FN rowmap_node *rowmap_erase(rowmap_node *root, rowmap_node *node) {
  if (root == node)
    return rowmap_join(root->left, root->right);
  if (rowmap_precedes(node, root))
    return rowmap_tree(rowmap_erase(root->left, node), root, root->right);
  return rowmap_tree(root->left, root, rowmap_erase(root->right, node));
}

ROWMAP_FN void rowmap_search(rowmap_node *root, rowmap_int begin,
                             rowmap_int end, rowmap_list *found) {
  if (!root || root->subtree_end <= begin)
    return;
  rowmap_search(root->left, begin, end, found);
  if (root->begin >= end)
    return;
  if (root->end > begin)
    rowmap_list_add(found, root);
  rowmap_search(root->right, begin, end, found);
}

/** The nodes that overlap [begin, end), in order. */
ROWMAP_FN rowmap_list rowmap_overlapping(rowmap_node *root, rowmap_int begin,
                                         rowmap_int end) {
  rowmap_list found = {NULL, 0};
  rowmap_search(root, begin, end, &found);
  return found;
}
