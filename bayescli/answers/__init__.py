"""From a posterior to plain, unrounded reports."""
