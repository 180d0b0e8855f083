# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
