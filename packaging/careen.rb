class Careen < Formula
  desc "Shows what a GitOps repository will do to a cluster, before the merge"
  homepage "@REPOSITORY@"
  version "@VERSION@"
  license "Apache-2.0"

@ARCHIVES@
  def install
    bin.install "careen"
    man1.install Dir["man/*.1"]
    bash_completion.install "completions/careen.bash" => "careen"
    fish_completion.install "completions/careen.fish"
    zsh_completion.install "completions/_careen"
    doc.install "NOTICE", "THIRD-PARTY.txt", Dir["docs/*"]
  end

  test do
    (testpath/"kustomization.yaml").write "configMapGenerator: [{name: settings, literals: [color=blue]}]"
    assert_match "color: blue", shell_output("#{bin}/careen kustomize #{testpath}")
  end
end
