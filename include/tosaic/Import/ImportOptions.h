#include "tosaic/Support/ImportOptions.h"
