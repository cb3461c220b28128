title: Choosing and Trusting a Score
author: The objectives-book developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "build", "objectives", "tests", "*.egg-info"]
bibtex_bibfiles: [references.bib]

execute:
  # No cache: jupyter-cache would miss changes to the package.
  execute_notebooks: inline
  timeout: 300
  # A warning in a chapter fails the strict build.
  stderr_output: remove-warn

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sphinx-mathjax-offline
  config:
    nb_execution_raise_on_error: true
    nb_eval_name_regex: "^.+$"
    nb_merge_streams: true
    bibtex_reference_style: author_year
    autodoc_typehints: none
    napoleon_use_rtype: false
    napoleon_use_ivar: true
    # Types in docstrings are prose, with no pages here to link to.
    nitpick_ignore_regex: [["py:class", ".*"], ["py:exc", ".*"]]
    html_theme_options:
      # Otherwise the menu button is dead on a phone.
      navbar_persistent: []
