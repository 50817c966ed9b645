name: slrhelpers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  - pip:
      - --editable . # conda-forge has some of the libraries only in older releases
