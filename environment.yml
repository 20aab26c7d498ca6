# For Windows and macOS, where only conda-forge has pygmo. On Linux, use pip alone. From a clone:
#   conda env create -f environment.yml
#   conda activate fuzzy-islands
name: fuzzy-islands
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.15
  - pygmo>=2.19.7
  - pip
  - pip: ["."]
