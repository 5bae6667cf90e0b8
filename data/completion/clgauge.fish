function __clgauge_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l typed (commandline --current-token)
    $words[1] --complete $words[2..-1] "$typed" 2>/dev/null | string match --entire ''
    or __fish_complete_path "$typed"
end
complete --command clgauge --no-files --arguments '(__clgauge_complete)'
